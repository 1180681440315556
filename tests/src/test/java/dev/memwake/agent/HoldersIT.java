package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.memwake.testing.Analyzer;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import programs.verdicts.Holders;
import programs.verdicts.Shortage;

class HoldersIT {
  private static final List<String> ALWAYS =
      List.of(
          "permanent shard 2 static SHARDS[]",
          "leaked lose 10 ",
          "leaked handle 4 ",
          "pool recycle 20 static FREE_LIST -> in a java.util.ArrayDeque",
          "reachable slice 5 static SLICES -> in a java.util.ArrayList",
          "reachable Image.<init> 5 static IMAGES -> in a java.util.ArrayList -> Image.pixels",
          "permanent table 1 static table",
          "live allocateOne 1 ?",
          "live holdAStream 1 ?",
          "live holdABatch 10 a local variable of holdABatch -> in a java.util.ArrayList");
  private static final List<String> PILES =
      List.of(
          " park 20 static PARKED -> in a java.util.concurrent.ConcurrentHashMap -> Page.address",
          " link 20 static chain -> Node.address",
          " linkOffHeap 20 static offHeapList");

  @TempDir Path folder;

  @OnEveryJdk
  void aDumpAndTheExitJudgeEachBlockByItsHolder(Jdk jdk) {
    JsonReport exit = new Program(jdk, folder, Holders.class).agent().report();
    JsonReport dump = JsonReport.of(folder.resolve("dump.jfr"));

    assertThat(rows(dump))
        .containsAll(ALWAYS)
        .containsAll(PILES.stream().map("live"::concat).toList());
    assertThat(rows(exit))
        .containsAll(ALWAYS)
        .containsAll(PILES.stream().map("leaked"::concat).toList());
    assertThat(rows(exit))
        .anyMatch(
            row ->
                row.matches("permanent scratch 1 a running thread -> .*threadLocals.*Page.address"))
        .anyMatch(row -> row.matches("live queueTasks 3 static WORKER -> .*workQueue.*"));
    assertThat(sites(dump)).containsExactlyInAnyOrder("lose", "handle");
    assertThat(sites(exit))
        .containsExactlyInAnyOrder("lose", "handle", "park", "link", "linkOffHeap");
    assertThat(exit.json().toString()).doesNotContain("secret key");
  }

  @Test
  void theTextNamesEachLineAndHolderAndASuppressionMayMatchOne() throws IOException {
    Program program = new Program(Jdk.newest(), folder, Holders.class).agent();
    program.report();
    Path rules = Files.writeString(folder.resolve("rules"), "leak:Holders.PARKED$");

    assertThat(Analyzer.run(program.recordingFile()).out())
        .containsPattern(
            "150 bytes in 5 blocks from \\S+lose\\(Holders.java:\\d+\\)\n  15 bytes in 5 blocks from")
        .contains(
            "  held by\n    static programs.verdicts.Holders.PARKED\n",
            "held by nothing: it is lost");
    assertThat(sites(JsonReport.of(program.recordingFile(), "--suppressions", rules.toString())))
        .containsExactlyInAnyOrder("lose", "handle", "link", "linkOffHeap");
  }

  @OnEveryJdk
  void anAllocationThatFailsNamesTheLimitAndWhoHeldMostAtThatMoment(Jdk jdk) {
    JsonReport report =
        new Program(jdk, folder, Shortage.class)
            .agent()
            .flags("-XX:MaxDirectMemorySize=16m")
            .report();

    assertThat(report.table("findings", "kind", "site", "detectedSite", "blocks"))
        .containsExactly(
            "out-of-memory programs.verdicts.Shortage.loadTile programs.verdicts.Shortage.respond 16");
    JsonObject finding = report.rows("findings").get(0);
    assertThat(finding.get("message").getAsString()).contains("MaxDirectMemorySize", "16.0 MiB");
    assertThat(JsonReport.heldBy(finding)).startsWith("static programs.verdicts.Shortage.TILES");
  }

  private static List<String> rows(JsonReport report) {
    List<String> heads = report.table("live", "state", "site", "blocks");
    return IntStream.range(0, heads.size())
        .mapToObj(i -> shorten(heads.get(i) + " " + JsonReport.heldBy(report.rows("live").get(i))))
        .toList();
  }

  private static List<String> sites(JsonReport report) {
    return report.table("findings", "site").stream().map(HoldersIT::shorten).toList();
  }

  private static String shorten(String text) {
    return text.replaceAll("programs\\.verdicts\\.Holders[.$]", "");
  }

  @Test
  void aProgramThatIsRunFromItsSourceKeepsItsStaticFields() throws IOException {
    Files.writeString(
        folder.resolve("Main.java"),
        """
        public class Main {
          static final Object TABLE = java.nio.ByteBuffer.allocateDirect(10);

          public static void main(String[] args) {}
        }
        """);

    JsonReport report = new Program(Jdk.oldest(), folder, "Main.java").agent().report();

    assertThat(report.rows("live")).map(JsonReport::heldBy).contains("static Main.TABLE");
  }
}
