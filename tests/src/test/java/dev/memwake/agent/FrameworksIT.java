package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Artifacts;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.Product;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real servers, which hold much that the program never sees and are stopped while they work. */
class FrameworksIT {
  private static final int BAD_BODIES = 7;
  private static final int STALLED_BODIES = 4;
  private static final int BUSY_CLIENTS = 8;
  private static final int MOST_REQUESTS_PER_CLIENT = 2000;

  @TempDir Path folder;

  @BeforeAll
  static void buildTheFatJar() {
    Artifacts.maven(
        Product.ROOT.resolve("tests/src/test/projects/webflux"),
        "compile",
        "jar:jar",
        "spring-boot:repackage");
  }

  @Test
  void webFluxThatIsStoppedUnderLoadHasNoFinding() throws Exception {
    runWebFlux(Jdk.oldest(), false).assertClean();
  }

  @Test
  void webFluxLeaksHaveTheirExactCountsAndTheUsersMethods() throws Exception {
    assertThat(runWebFlux(Jdk.newest(), true).table("findings", "kind", "site", "blocks"))
        .containsExactlyInAnyOrder(
            "leak shop.Uploads.validate " + BAD_BODIES,
            "leak shop.Uploads.discard " + STALLED_BODIES);
  }

  @Test
  void tomcatWithCompressedWebSocketsStillOpenHasNoFinding() {
    JsonReport report =
        Artifacts.of("org.apache.tomcat.embed:tomcat-embed-websocket:11.0.29")
            .program(Jdk.newest(), folder, "tomcat.OpenWebSocket")
            .agent()
            .report();

    report.assertClean();
    assertThat(report.rows("live"))
        .filteredOn(row -> row.get("source").getAsString().equals("zlib"))
        .isNotEmpty()
        .allMatch(row -> JsonReport.heldBy(row).startsWith("static tomcat.OpenWebSocket.SESSIONS"));
  }

  private JsonReport runWebFlux(Jdk jdk, boolean leaks) throws Exception {
    Path log = folder.resolve("server.log");
    Process server =
        new ProcessBuilder(
                jdk.tool("java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-javaagent:" + Product.RECORDER + "=file=" + folder.resolve("leaks.jfr"),
                "-Dleak=" + leaks,
                "-jar",
                Product.ROOT.resolve("tests/target/webflux/uploads.jar").toString(),
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--server.shutdown=immediate")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    ExecutorService clients = Executors.newFixedThreadPool(BUSY_CLIENTS);
    try {
      int port = awaitPort(server, log);
      for (int i = 0; i < 20; i++) {
        assertThat(post(port, "/check", i < BAD_BODIES ? "!" : "ok", 0))
            .contains(i < BAD_BODIES ? "rejected" : "accepted");
      }
      for (int i = 0; i < STALLED_BODIES; i++) {
        assertThat(post(port, "/gather", "a", 100)).contains("stalled");
      }
      CountDownLatch busy = new CountDownLatch(BUSY_CLIENTS * 10);
      for (int i = 0; i < BUSY_CLIENTS; i++) {
        clients.submit(() -> keepBusy(port, busy));
      }
      assertThat(busy.await(2, TimeUnit.MINUTES)).isTrue();
      server.destroy();
      assertThat(server.waitFor(2, TimeUnit.MINUTES)).isTrue();
    } finally {
      server.destroyForcibly();
      clients.shutdownNow();
    }
    return JsonReport.of(folder.resolve("leaks.jfr"));
  }

  /** It ends when the server has gone. */
  private static Void keepBusy(int port, CountDownLatch busy) throws IOException {
    for (int i = 0; i < MOST_REQUESTS_PER_CLIENT; i++) {
      post(port, "/echo", "x".repeat(3000), 0);
      busy.countDown();
    }
    return null;
  }

  /** The request announces more bytes than it has, if some are missing. */
  private static String post(int port, String path, String body, int missing) throws IOException {
    try (Socket socket = new Socket("127.0.0.1", port)) {
      socket.setSoTimeout(60_000);
      String head =
          "POST %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: %d\r\n\r\n";
      String request = head.formatted(path, body.length() + missing) + body;
      socket.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));
      return new String(socket.getInputStream().readAllBytes(), StandardCharsets.US_ASCII);
    }
  }

  private static int awaitPort(Process server, Path log) throws Exception {
    for (int tries = 0; tries < 1200 && server.isAlive(); tries++) {
      Matcher port = Pattern.compile("(?m)^port (\\d+)\n").matcher(Files.readString(log));
      if (port.find()) {
        return Integer.parseInt(port.group(1));
      }
      Thread.sleep(100);
    }
    throw new AssertionError(Files.readString(log));
  }
}
