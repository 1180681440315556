package dev.memwake.netty;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import programs.netty.HttpServer;
import programs.netty.NativeTransport;

class HttpServerIT {
  @TempDir Path folder;

  static List<Arguments> servers() {
    Jdk oldest = Jdk.installed().get(0);
    return List.of(
        Arguments.of(Netty.V41, oldest, "running"),
        Arguments.of(Netty.V42, Jdk.newest(), "running"),
        Arguments.of(Netty.GRPC, oldest, "abrupt"),
        Arguments.of(Netty.V42, oldest, "closed"));
  }

  @ParameterizedTest
  @MethodSource("servers")
  void aCorrectServerHasNoFinding(Netty netty, Jdk jdk, String ending) {
    JsonReport report = netty.program(jdk, folder, HttpServer.class).agent().report(ending);

    report.assertClean();
    if (!ending.equals("closed")) {
      assertThat(report.table("live", "state", "source")).contains("live netty");
    }
  }

  @ParameterizedTest
  @MethodSource("servers")
  void aSkippedReleaseIsTheOnlyFindingAndNamesItsHandler(Netty netty, Jdk jdk, String ending) {
    JsonReport report = netty.program(jdk, folder, HttpServer.class).agent().report(ending, "leak");

    assertThat(report.table("findings", "kind", "source", "blocks"))
        .containsExactly("leak netty " + HttpServer.REQUESTS / HttpServer.REQUESTS_PER_ERROR);
    assertThat(report.rows("findings").get(0).get("history").toString())
        .contains("'echo' will handle the message");
  }

  @Test
  void underALoadThatMakesItsLinesHotTheLeakIsStillCountedAndNamed() {
    JsonReport report =
        Netty.V41
            .program(Jdk.newest(), folder, HttpServer.class)
            .flags("-Drequests=40000")
            .agent()
            .report("running", "leak");

    assertThat(report.table("findings", "kind", "site", "blocks"))
        .containsExactly("leak programs.netty.HttpServer$Echo.channelRead 20");
    assertThat(report.rows("findings").get(0).get("history").toString())
        .contains("'echo' will handle the message");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void whatNettyKeepsForItselfIsNoLeak() {
    JsonReport report =
        Netty.GRPC
            .program(Jdk.newest(), folder, NativeTransport.class)
            .flags("--enable-native-access=ALL-UNNAMED")
            .agent()
            .report();

    report.assertClean();
    assertThat(report.table("live", "state", "source")).contains("pool malloc", "pool zlib");
  }
}
