package dev.memwake.analyzer.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StarterAgentTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          org.codehaus.plexus.classworlds.launcher.Launcher test | /mvn/boot/plexus.jar | true
          org.apache.maven.wrapper.MavenWrapperMain test | .mvn/wrapper/maven-wrapper.jar | true
          /my app/gradle/wrapper/gradle-wrapper.jar test | /my app/gradle/wrapper/gradle-wrapper.jar | true
          /g/lib/gradle-gradle-cli-main-9.3.1.jar test | /g/lib/gradle-gradle-cli-main-9.3.1.jar | true
          org.gradle.launcher.daemon.bootstrap.GradleDaemon 9.3.1 | /g/lib/a.jar | true
          worker.org.gradle.process.internal.worker.GradleWorkerMain 'Gradle Worker Daemon 1' | w.jar | true
          worker.org.gradle.process.internal.worker.GradleWorkerMain 'Gradle Test Executor 2' | w.jar | false
          org.jetbrains.kotlin.daemon.KotlinCompileDaemon --daemon-runFilesPath | k.jar | true
          jdk.compiler/com.sun.tools.javac.Main @args | "" | true
          java.base/sun.security.tools.keytool.Main -list | "" | true
          com.sun.tools.javac.Main A.java | tools.jar | true
          jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher A.java | "" | false
          /app/target/surefire/surefirebooter-1.jar /app | /app/target/surefire/surefirebooter-1.jar | false
          com.acme.Main org.gradle.launcher.Main | app.jar:gradle-wrapper.jar | false
          """)
  void onlyWhatServesTheBuildIsATool(String command, String classPath, boolean isTool) {
    assertThat(StarterAgent.isTool(command, classPath)).isEqualTo(isTool);
  }

  @Test
  void itsOneClassNeedsNothingThatJava8CannotLink() throws IOException {
    byte[] file = StarterJar.classFile();

    assertThat(file[7]).isEqualTo((byte) 52);
    assertThat(new String(file, ISO_8859_1))
        .doesNotContain("BootstrapMethods", "StarterAgent$")
        .doesNotContainPattern("dev/memwake/(?!analyzer/command/StarterAgent)");
  }
}
