package dev.memwake.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static programs.memory.HotLibrary.LEAKS;
import static programs.memory.HotLibrary.SIZE;

import com.google.gson.JsonObject;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.JsonReport;
import dev.memwake.testing.OnEveryJdk;
import dev.memwake.testing.Program;
import io.netty.buffer.ByteBuf;
import io.netty.util.Recycler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import programs.memory.HotLibrary;

/** A library's hot call costs no walk and no event, and loses no count and no guilty line. */
class HotLibraryIT {
  private static final String PROGRAM = HotLibrary.class.getName();

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "lost, leak unsafe, guilty",
    "held, leak unsafe, guilty",
    "beside-a-cache, leak unsafe, guilty",
    "in-a-cache, leak unsafe, guilty",
    "netty, leak netty, guiltyCopy",
    "overflow, overflow unsafe, overflow"
  })
  void aBugThatRepeatsHasItsExactCountAtTheGuiltyLine(String how, String kind, String method)
      throws Exception {
    JsonReport report = program(Jdk.newest()).report(how);
    JsonObject finding = report.rows("findings").get(0);

    assertThat(report.findings())
        .containsExactly("%s %s.%s %d %d".formatted(kind, PROGRAM, method, LEAKS, LEAKS * SIZE));
    assertThat(finding.getAsJsonArray("lines")).hasSize(1);
    assertThat(finding.toString()).doesNotContain("churn", "innocent");
    assertThat(report.live()).noneMatch(row -> row.startsWith("leaked") && !row.contains(method));
  }

  @Test
  void growthAmongShortLivesHasItsExactCountToo() throws Exception {
    int steps = HotLibrary.GROWTH_STEPS;

    assertThat(program(Jdk.newest()).report("growth").findings())
        .containsExactly(
            "growth direct-buffer %s.keepBuffer %d %d".formatted(PROGRAM, steps, steps * 20_000));
  }

  @Test
  void aBoundedCacheIsNoLeak() throws Exception {
    program(Jdk.newest()).report("cache").assertClean();
  }

  @OnEveryJdk
  void shortLivesAreCountedWithoutEventsAndASurvivorGetsOne(Jdk jdk) throws Exception {
    Program program = program(jdk);
    program.report("burst").assertClean();
    JsonReport report = JsonReport.of(program.recordingFile(), "--blocks");
    List<RecordedEvent> births =
        RecordingFile.readAllEvents(program.recordingFile()).stream()
            .filter(event -> event.getEventType().getName().equals("memwake.Allocate"))
            .toList();
    List<RecordedEvent> survivors =
        births.stream().filter(event -> event.getLong("size") == SIZE + 1).toList();
    long lives = 21 * HotLibrary.WARM_UP + HotLibrary.BURST + 1;
    long others = births.stream().filter(e -> !e.getString("source").equals("unsafe")).count();

    assertThat(births.size()).isLessThan(5000);
    assertThat(survivors).hasSize(1);
    assertThat(survivors.get(0).getDuration("delay")).isGreaterThan(Duration.ZERO);
    assertThat(survivors.get(0).getStackTrace()).isNull();
    assertThat(report.table("blocks", "size")).containsOnlyOnce("" + (SIZE + 1));
    assertThat(report.rows("runs").get(0).getAsJsonObject("allocated").get("blocks").getAsLong())
        .isEqualTo(lives + others);
    JsonObject peak = report.json().getAsJsonObject("peak");
    assertThat(peak.get("estimated").getAsBoolean()).isFalse();
    assertThat(peak.get("bytes").getAsLong()).isEqualTo(HotLibrary.BURST * 100_000L + SIZE + 1);
  }

  private Program program(Jdk jdk) throws Exception {
    return new Program(jdk, folder, HotLibrary.class)
        .classPath(HarmlessIT.jarOf(ByteBuf.class), HarmlessIT.jarOf(Recycler.class))
        .agent("packages=programs.memory");
  }
}
