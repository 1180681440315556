package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Artifacts;
import dev.memwake.testing.Gcc;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import programs.killed.Doomed;
import programs.killed.LateManagement;

/** What the file of {@code file=} says of a process that did not exit in order. */
@EnabledOnOs(OS.LINUX)
class BlackBoxIT {
  private static final String DOUBLE_FREE = "double-free unsafe programs.killed.Doomed.freeTwice";

  @TempDir Path folder;

  @OnEveryJdk
  void aFaultIsOnDiskAtOnceAndARestartKeepsIt(Jdk jdk) throws IOException {
    Program program = program(jdk, "file=run.jfr");

    assertThat(notices(program.run("fault"))).singleElement().asString().contains("double-free");
    JsonReport report = JsonReport.of(program.recordingFile());
    assertThat(report.findings()).singleElement().asString().startsWith(DOUBLE_FREE);
    assertThat(report.table("runs", "ending")).containsExactly("killed");
    assertThat(RecordingFile.readAllEvents(program.recordingFile())).isNotEmpty();

    assertThat(notices(program.run("exit", "0", "0")).get(0)).contains("did not end in order");
    assertThat(JsonReport.of(folder).table("runs", "ending")).containsExactly("killed", "exited");
  }

  @Test
  void aCacheThatReachesTheLimitHasItsLineAndItsHolder() {
    long limit = 600 << 20;
    Program program =
        program(Jdk.newest(), "file=run.jfr,sample=512k,limit=" + limit)
            .flags("-Xmx64m", "-XX:MaxDirectMemorySize=1g");

    Outcome outcome = program.run("grow", Long.toString(limit));

    assertThat(notices(outcome))
        .singleElement()
        .asString()
        .contains("near the memory limit", "held by static programs.killed.Doomed.");
    JsonReport report = JsonReport.of(program.recordingFile());
    assertThat(report.table("findings", "kind", "site"))
        .containsExactly("growth programs.killed.Doomed.cache");
    assertThat(JsonReport.heldBy(report.rows("findings").get(0))).contains("Doomed.THUMBNAILS");
    assertThat(Analyzer.run(program.recordingFile()).out().replaceAll("\\s+", " "))
        .contains("did not exit in order", "of its limit of 600.0 MiB")
        .doesNotContain("jcmd");
    assertThat(Analyzer.json("--since=2s", program.recordingFile()).findings()).isEmpty();
  }

  @Test
  void aFullFileKeepsItsSizeItsHistoryAndItsVerdict() throws IOException {
    Program program = program(Jdk.oldest(), "file=run.jfr,maxsize=1m");

    program.run("exit", "100000", "1100");

    assertThat(Files.size(program.recordingFile())).isLessThanOrEqualTo(1 << 20);
    assertThat(RecordingFile.readAllEvents(program.recordingFile()))
        .filteredOn(event -> event.getEventType().getName().equals("memwake.History"))
        .isNotEmpty();
    JsonReport report = JsonReport.of(program.recordingFile());
    assertThat(report.findings()).contains(DOUBLE_FREE + " 3 120");
    assertThat(report.table("runs", "ending")).containsExactly("exited");
    assertThat(notices(program.run("exit", "0", "0"))).noneMatch(line -> line.contains("in order"));
  }

  /** {@code -Dkills=200} makes it run more. */
  @Test
  void aKillAtAnyMomentLeavesAFileThatOpens() throws IOException, InterruptedException {
    Random random = new Random(24);
    for (int kill = 0; kill < Integer.getInteger("kills", 3); kill++) {
      Path own = Files.createDirectory(folder.resolve("kill" + kill));
      Jdk jdk = kill % 2 == 0 ? Jdk.oldest() : Jdk.newest();
      Program program =
          new Program(jdk, own, Doomed.class)
              .withoutRecording()
              .flags("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
              .agent("file=run.jfr,maxsize=2m,jmx=on");
      Process process =
          new ProcessBuilder(program.command("write"))
              .directory(own.toFile())
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      try {
        assertThat(process.inputReader().readLine()).isEqualTo("ready");
        Thread.sleep(random.nextInt(800));
      } finally {
        process.destroyForcibly().waitFor();
      }
      assertOpensWithNoFinding(program.recordingFile());

      // A write is over in a millisecond, so this makes sure of one that was cut short.
      byte[] bytes = Files.readAllBytes(program.recordingFile());
      Path torn = Files.write(own.resolve("torn.jfr"), bytes);
      Files.write(
          torn, Arrays.copyOf(bytes, 1 + random.nextInt(50_000)), StandardOpenOption.APPEND);
      assertOpensWithNoFinding(torn);
    }
  }

  @OnEveryJdk
  void anAbortInCIsACrashWithItsLine(Jdk jdk) {
    Path library =
        Gcc.library(
            folder,
            "void Java_programs_killed_Doomed_freeTwiceInC(void *e, void *c)"
                + " { void *volatile p = malloc(8); free(p); free(p); }");
    Program program = program(jdk, "file=run.jfr");
    List<String> command = new ArrayList<>(List.of("sh", "-c", "ulimit -c 0; exec \"$@\"", "sh"));
    command.addAll(program.command("abort", library.toString()));

    Outcome outcome = Outcome.of(folder, command.toArray());

    assertThat(outcome.status())
        .as(outcome.toString())
        .isIn(jdk.version() >= 22 ? List.of(134) : List.of(134, 139));
    JsonReport report = JsonReport.of(program.recordingFile());
    assertThat(report.table("findings", "kind", "site"))
        .containsExactly("crash programs.killed.Doomed.abort");
    assertThat(report.json().toString())
        .contains("called abort()")
        .containsPattern("Doomed.abort\\(Doomed.java:\\d+");
  }

  @Test
  void thePrometheusExporterServesTheBean() throws IOException {
    Path exporter =
        Artifacts.of("io.prometheus.jmx:jmx_prometheus_javaagent:1.0.1").jars().stream()
            .filter(jar -> jar.getFileName().toString().startsWith("jmx_prometheus_javaagent"))
            .findAny()
            .orElseThrow();
    Files.writeString(folder.resolve("exporter.yaml"), "includeObjectNames: [\"dev.memwake:*\"]\n");
    String address;
    try (var free = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      address = "127.0.0.1:" + free.getLocalPort();
    }
    Program program =
        new Program(Jdk.oldest(), folder, Doomed.class)
            .withoutRecording()
            .flags("-javaagent:" + exporter + "=" + address + ":exporter.yaml")
            .agent("file=run.jfr,jmx=on,limit=4g");

    Outcome outcome = program.run("scrape", "http://" + address + "/metrics");

    assertThat(outcome.out())
        .as(outcome.toString())
        .startsWith(program.recordingFile().toRealPath().toString())
        .contains(
            "dev_memwake_Memwake_LiveBytesBySite{key=\"programs.killed.Doomed.cache\"} 1048576.0",
            "dev_memwake_Memwake_FindingsByKind{key=\"double-free\"} 1.0",
            "dev_memwake_Memwake_FindingsByKind{key=\"overflow\"} 0.0",
            "dev_memwake_Memwake_LimitBytes 4.294967296E9");
  }

  @OnEveryJdk
  void theBeanWaitsForTheProgramToStartJmxAndLogging(Jdk jdk) {
    String options = jdk.equals(Jdk.oldest()) ? "jmx=on" : "jmx=on,file=run.jfr";
    Outcome outcome =
        new Program(jdk, folder, LateManagement.class).withoutRecording().agent(options).run();

    assertThat(outcome.out().lines())
        .as(outcome.toString())
        .containsExactly("0 servers", "OwnLogging", "1000");
  }

  private static void assertOpensWithNoFinding(Path file) {
    JsonReport report = JsonReport.of(file);
    assertThat(report.findings()).isEmpty();
    assertThat(report.status()).isEqualTo(3);
    assertThat(report.table("runs", "ending")).containsExactly("killed");
  }

  private Program program(Jdk jdk, String options) {
    return new Program(jdk, folder, Doomed.class).withoutRecording().agent(options);
  }

  private static List<String> notices(Outcome outcome) {
    return outcome.err().lines().filter(line -> line.startsWith("memwake: ")).toList();
  }
}
