package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AgentTest {
  @ParameterizedTest
  @CsvSource({
    "jdk.jcmd, jdk.jcmd/sun.tools.jcmd.JCmd 17 JFR.dump, true",
    "jdk.compiler, jdk.compiler/com.sun.tools.javac.Main A.java, true",
    "java.base, java.base/sun.security.tools.keytool.Main, true",
    "jdk.compiler, jdk.compiler/com.sun.tools.javac.launcher.Main A.java, false",
    "jdk.compiler, jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher A.java, false",
    "com.acme, com.acme/com.acme.Shop, false",
    "'', jdk.build/shop.jar, false",
    "'', jdk.jshell.execution.RemoteExecutionControl 4711, false"
  })
  void onlyTheJdksOwnToolsGoWithoutTheAgent(String module, String command, boolean tool) {
    assertThat(Agent.isJdkTool(module, command)).isEqualTo(tool);
  }
}
