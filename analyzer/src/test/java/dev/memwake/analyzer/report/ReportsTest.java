package dev.memwake.analyzer.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Excused;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Peak;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.Timeline;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Cause;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import java.io.IOException;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The text and JSON formats, on made-up findings. */
class ReportsTest {
  private static final long UNKNOWN = Amount.UNKNOWN;

  @Test
  void misuseReadsAsWhatHappenedThenStacksThenAdvice() throws IOException {
    var example =
        new Example(
            "1 byte written 0 bytes past the end of a 13-byte block",
            null,
            null,
            null,
            64,
            13,
            13,
            1,
            null,
            List.of(),
            0);
    var variant =
        new Variant(
            Cause.WRITE,
            new Amount(1, 13),
            1,
            null,
            trace(
                "main",
                "sun.misc.Unsafe.allocateMemory(Unsafe.java:9)\ndemo.Names.allocate(Names.java:22)"),
            Trace.NONE,
            Trace.NONE,
            trace("main", "demo.Names.terminate(Names.java:31)\ndemo.Names.main(Names.java:12)"),
            null,
            example);

    assertThat(write(new TextReport(false, false), Kind.OVERFLOW, false, variant))
        .startsWith(
            """
            1 finding: 1 overflow.
              overflow  1 time  demo.Names.terminate(Names.java:31)

            overflow: 1 byte written 0 bytes past the end of a 13-byte block (unsafe)
              written by "main" at
                demo.Names.terminate(Names.java:31)
                demo.Names.main(Names.java:12)
              allocated by "main" at
                demo.Names.allocate(Names.java:22) via Unsafe.allocateMemory
              The write is at offset 13; the last valid offset is 12.
            """);
  }

  @Test
  void onlyALeakOfJavasIsAdvisedToUseFinally() throws IOException {
    String java = "demo.Names.allocate(Names.java:22)";
    Trace inC = trace("main", "encode(libcodec.so.1)\ndemo.Names.encode(Native Method)\n" + java);
    Variant ofC = leak(Cause.EXIT, inC, HeldBy.NOTHING);
    Variant ofJava = leak(Cause.EXIT, trace("main", java), HeldBy.NOTHING);

    assertThat(write(new TextReport(false, false), Kind.LEAK, false, ofC))
        .contains("C code allocated it.")
        .doesNotContain("finally");
    assertThat(write(new TextReport(false, false), Kind.LEAK, false, ofJava)).contains("finally");
  }

  @Test
  void unknownSizesAndEstimatesSaySo() throws IOException {
    Variant unsized = leak("main", new Amount(3, UNKNOWN));

    assertThat(write(new TextReport(false, false), Kind.LEAK, false, unsized))
        .contains("leak: 3 blocks of unknown size not released");
    assertThat(
            firstFinding(write(new JsonReport(), Kind.LEAK, false, unsized))
                .get("bytes")
                .isJsonNull())
        .isTrue();
    assertThat(
            write(
                new TextReport(false, false),
                Kind.LEAK,
                true,
                leak("main", new Amount(200, 3 << 20))))
        .contains("leak: an estimated 3.0 MiB in 200 blocks");
  }

  @Test
  void namesFromARecordingStayText() throws IOException {
    String thread =
        "a\033[2J\r\n"
            + Character.toString(0x9B)
            + Character.toString(0x202E)
            + Character.toString(0xE0041)
            + Character.toString(0xD800)
            + "é😀";
    Variant leak = leak(thread, new Amount(1, 1));
    String text = write(new TextReport(false, false), Kind.LEAK, false, leak);
    String json = write(new JsonReport(), Kind.LEAK, false, leak);

    assertThat(text + json).contains("é😀").doesNotContainPattern("[\\p{C}&&[^\\n]]");
    assertThat(text).contains("é😀\" at\n").doesNotContain("\n\\");
    assertThat(firstFinding(json).get("allocatedBy").getAsString()).isEqualTo(thread);
  }

  @Test
  void variantsShowWhatTellsThemApartAndASharedStackOnce() throws IOException {
    String common = "demo.Names.allocate(Names.java:22)\n".repeat(20);
    Trace first = trace("main", common + "demo.Names.first(Names.java:1)");
    Trace second = trace("main", common + "demo.Names.second(Names.java:2)");

    String text =
        write(
            new TextReport(false, false),
            Kind.LEAK,
            false,
            leak(Cause.EXIT, first, null),
            leak(Cause.EXIT, first, HeldBy.parse("static demo.Names.ALL")),
            leak(Cause.EXIT, second, null));

    assertThat(text)
        .containsOnlyOnce("Names.first")
        .containsOnlyOnce("Names.second")
        .containsOnlyOnce("Release it on every path")
        .contains("1 block:\n  allocated by \"main\" at the same stack");
  }

  @Test
  void colourAddsNothingButColour() throws IOException {
    Variant leak = leak("main", new Amount(1, 1));
    String coloured = write(new TextReport(true, false), Kind.LEAK, false, leak);

    assertThat(coloured).contains("\033[");
    assertThat(coloured.replaceAll("\033\\[[0-9;]*m", ""))
        .isEqualTo(write(new TextReport(false, false), Kind.LEAK, false, leak));
  }

  private static Variant leak(String thread, Amount amount) {
    Trace allocated = trace(thread, "demo.Names.allocate(Names.java:22)");
    return new Variant(
        Cause.EXIT,
        amount,
        1,
        null,
        allocated,
        Trace.NONE,
        Trace.NONE,
        Trace.NONE,
        null,
        Example.NONE);
  }

  private static Variant leak(Cause cause, Trace allocated, @Nullable HeldBy heldBy) {
    return new Variant(
        cause,
        new Amount(1, 8),
        1,
        null,
        allocated,
        Trace.NONE,
        Trace.NONE,
        Trace.NONE,
        heldBy,
        Example.NONE);
  }

  private static Trace trace(String thread, String stack) {
    return new Trace(thread, Stack.parse(stack, null));
  }

  private static JsonObject firstFinding(String json) {
    return JsonParser.parseString(json)
        .getAsJsonObject()
        .getAsJsonArray("findings")
        .get(0)
        .getAsJsonObject();
  }

  private static String write(Report report, Kind kind, boolean estimated, Variant... variants)
      throws IOException {
    var finding =
        new Finding(
            kind, "unsafe", "0", "demo.Names.allocate", null, estimated, List.of(variants), null);
    var analysis =
        new Analysis(
            Instant.EPOCH,
            Duration.ZERO,
            List.of(),
            List.of(),
            List.of(),
            List.of(finding),
            List.of(),
            List.of(),
            new Peak(Amount.NONE, Duration.ZERO, false, List.of()),
            new Timeline(Duration.ZERO, Map.of(), Map.of(), List.of()),
            null,
            null,
            Excused.NOTHING);
    var out = new StringWriter();
    report.write(analysis, out);
    return out.toString();
  }
}
