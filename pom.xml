<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.memwake</groupId>
  <artifactId>memwake-parent</artifactId>
  <version>0.4.0</version>
  <packaging>pom</packaging>

  <name>Memwake</name>
  <description>A memory debugger for the JVM, built on Flight Recorder.</description>

  <modules>
    <module>recorder</module>
    <module>analyzer</module>
    <module>tests</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <!-- jqwik 1.9 needs Platform 1.x, so the project's own tests stay on JUnit 5. -->
    <junit.version>5.14.4</junit.version>
    <javac.internals>jdk.compiler/com.sun.tools.javac</javac.internals>
    <!-- The newest release that runs inside Maven on JDK 17. -->
    <google-java-format.version>1.28.0</google-java-format.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>${junit.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-assembly-plugin</artifactId>
          <version>3.8.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.6</version>
          <configuration>
            <argLine>--enable-native-access=ALL-UNNAMED</argLine>
            <properties>
              <configurationParameters>
                jqwik.database = ${project.build.directory}/jqwik-database
                jqwik.reporting.onlyfailures = true
              </configurationParameters>
            </properties>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <fork>true</fork>
            <showWarnings>true</showWarnings>
            <!-- For the source. The test executions replace these, since tests carry no annotations. -->
            <compilerArgs>
              <arg>-Xlint:all</arg>
              <arg>-Werror</arg>
              <arg>-XDcompilePolicy=simple</arg>
              <!-- Linking each concatenation at run time would slow the start of every program. -->
              <arg>-XDstringConcat=inline</arg>
              <arg>--should-stop=ifError=FLOW</arg>
              <!-- A memory debugger compares identities, and the formatter cannot read unnamed variables. -->
              <arg>-Xplugin:ErrorProne -Xep:ReferenceEquality:OFF -Xep:UnnamedVariable:OFF -Xep:NullAway:ERROR -Xep:RequireExplicitNullMarking:ERROR -XepOpt:NullAway:OnlyNullMarked=true -XepOpt:NullAway:JSpecifyMode=true</arg>
              <arg>-J-XX:TieredStopAtLevel=1</arg>
              <arg>-J--add-exports=${javac.internals}.api=ALL-UNNAMED</arg>
              <arg>-J--add-exports=${javac.internals}.file=ALL-UNNAMED</arg>
              <arg>-J--add-exports=${javac.internals}.main=ALL-UNNAMED</arg>
              <arg>-J--add-exports=${javac.internals}.model=ALL-UNNAMED</arg>
              <arg>-J--add-exports=${javac.internals}.parser=ALL-UNNAMED</arg>
              <arg>-J--add-exports=${javac.internals}.processing=ALL-UNNAMED</arg>
              <arg>-J--add-exports=${javac.internals}.tree=ALL-UNNAMED</arg>
              <arg>-J--add-exports=${javac.internals}.util=ALL-UNNAMED</arg>
              <arg>-J--add-opens=${javac.internals}.code=ALL-UNNAMED</arg>
              <arg>-J--add-opens=${javac.internals}.comp=ALL-UNNAMED</arg>
            </compilerArgs>
            <annotationProcessorPaths>
              <path>
                <groupId>com.google.errorprone</groupId>
                <artifactId>error_prone_core</artifactId>
                <version>2.53.0</version>
              </path>
              <path>
                <groupId>com.uber.nullaway</groupId>
                <artifactId>nullaway</artifactId>
                <version>0.14.4</version>
              </path>
            </annotationProcessorPaths>
          </configuration>
          <executions>
            <execution>
              <id>default-testCompile</id>
              <configuration>
                <compilerArgs combine.self="override">
                  <arg>-proc:none</arg>
                  <arg>-XDignore.symbol.file</arg>
                  <arg>-J-XX:TieredStopAtLevel=1</arg>
                </compilerArgs>
              </configuration>
            </execution>
            <execution>
              <id>java22-testCompile</id>
              <goals>
                <goal>testCompile</goal>
              </goals>
              <configuration>
                <release>22</release>
                <compileSourceRoots>
                  <root>${project.basedir}/src/test/java22</root>
                </compileSourceRoots>
                <compilerArgs combine.self="override">
                  <arg>-proc:none</arg>
                  <arg>-XDignore.symbol.file</arg>
                  <arg>-J-XX:TieredStopAtLevel=1</arg>
                </compilerArgs>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <plugin>
        <artifactId>maven-toolchains-plugin</artifactId>
        <version>3.3.0</version>
        <executions>
          <execution>
            <!-- Maven prints the id when the goal fails, and the goal's own message is no help. -->
            <id>Memwake is built with JDK 22 or later: install one beside your others, or name its folder in JAVA25_HOME</id>
            <goals>
              <goal>select-jdk-toolchain</goal>
            </goals>
            <configuration>
              <version>[22,)</version>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.10.3</version>
        <configuration>
          <java>
            <includes>
              <include>src/**/*.java</include>
            </includes>
            <googleJavaFormat>
              <version>${google-java-format.version}</version>
            </googleJavaFormat>
          </java>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>check</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-checkstyle-plugin</artifactId>
        <version>3.6.0</version>
        <dependencies>
          <!-- The newest release that runs inside Maven on JDK 17. -->
          <dependency>
            <groupId>com.puppycrawl.tools</groupId>
            <artifactId>checkstyle</artifactId>
            <version>12.3.1</version>
          </dependency>
        </dependencies>
        <configuration>
          <configLocation>config/checkstyle.xml</configLocation>
          <sourceDirectories>
            <directory>${project.basedir}/src</directory>
          </sourceDirectories>
          <includeResources>false</includeResources>
          <includeTestResources>false</includeTestResources>
          <consoleOutput>true</consoleOutput>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>check</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Spotless refuses an older formatter when Maven itself runs on JDK 25. -->
      <id>maven-on-25</id>
      <activation>
        <jdk>[25,)</jdk>
      </activation>
      <properties>
        <google-java-format.version>1.30.0</google-java-format.version>
      </properties>
    </profile>
  </profiles>
</project>
