@echo off
rem Runs the Memwake analyzer. JAVA_HOME chooses the JDK, and ANALYZER_OPTS adds options for it.
setlocal DisableDelayedExpansion

rem The archive has the jar beside bin, and a checkout has it where Maven left it.
set "MEMWAKE_JAR=%~dp0..\analyzer.jar"
if not exist "%MEMWAKE_JAR%" set "MEMWAKE_JAR=%~dp0..\analyzer\target\analyzer.jar"
if not exist "%MEMWAKE_JAR%" goto noJar

set "MEMWAKE_JAVA=java"
if not defined JAVA_HOME goto searchPath
set "MEMWAKE_JAVA=%JAVA_HOME:"=%\bin\java.exe"
if exist "%MEMWAKE_JAVA%" goto run
goto noJava

:searchPath
where /q java || goto noJava

:run
rem These hold the flags of the program under test. A recording started here would overwrite its file.
rem The analyzer gives them back to a command that it runs.
set "MEMWAKE_CALLER_JAVA_TOOL_OPTIONS=%JAVA_TOOL_OPTIONS%"
set "MEMWAKE_CALLER_JDK_JAVA_OPTIONS=%JDK_JAVA_OPTIONS%"
set "MEMWAKE_CALLER__JAVA_OPTIONS=%_JAVA_OPTIONS%"
set JAVA_TOOL_OPTIONS=
set JDK_JAVA_OPTIONS=
set _JAVA_OPTIONS=
rem The script for Unix gives the reasons for these flags.
set "MEMWAKE_JIT=-XX:Tier4InvocationThreshold=50000 -XX:Tier4MinInvocationThreshold=6000 -XX:Tier4CompileThreshold=150000 -XX:Tier4BackEdgeThreshold=400000 -XX:FreqInlineSize=100"
"%MEMWAKE_JAVA%" %MEMWAKE_JIT% -XX:+UseSerialGC -Xms32m -Xmn16m -XX:MaxRAMPercentage=50 -XX:-UsePerfData %ANALYZER_OPTS% -jar "%MEMWAKE_JAR%" %*
exit /b %ERRORLEVEL%

:noJar
echo analyzer: analyzer.jar is not built. Run mvn package -DskipTests. 1>&2
exit /b 2

:noJava
echo analyzer: java was not found. Install JDK 17 or later, or set JAVA_HOME to one. 1>&2
exit /b 2
