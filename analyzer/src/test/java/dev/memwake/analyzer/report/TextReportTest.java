package dev.memwake.analyzer.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.analyzer.MadeUp;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.analyzer.model.Resident;
import dev.memwake.analyzer.model.Resident.Part;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Cause;
import dev.memwake.format.Frames;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import dev.memwake.format.State;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The short report's limits and advice, on long names, deep stacks and long paths. */
class TextReportTest {
  private static final String OWN = "com.acme.shop.imaging.thumbnail.progressive.";
  private static final String SITE = OWN + "ProgressiveThumbnailRenderer.compressWithEncoding";
  private static final String LINE = SITE + "(ProgressiveThumbnailRenderer.java:61)";
  private static final String FRAMEWORKS =
      """
      org.springframework.aop.framework.ReflectiveMethodInvocation.proceed(Invocation.java:184)
      jdk.internal.reflect.DirectMethodHandleAccessor.invoke(DirectMethodHandleAccessor.java:103)
      org.junit.platform.commons.util.ReflectionUtils.invokeMethod(ReflectionUtils.java:728)
      """
          .repeat(10);
  private static final HeldBy PATH =
      HeldBy.parse(
          "static org.springframework.boot.SpringApplication.shutdownHook\n"
              + "org.springframework.beans.factory.support.Registry.singletons\n".repeat(6)
              + (OWN + "ThumbnailController.cache\n")
              + (OWN + "LeastRecentlyUsedProgressiveThumbnailCache.entriesByCustomer\n")
              + "in a java.util.concurrent.ConcurrentHashMap\n"
              + (OWN + "Thumbnail.pixels\n")
              + "io.netty.buffer.WrappedByteBuf.buf\n".repeat(4)
              + "io.netty.buffer.UnpooledDirectByteBuf.buffer");
  private static final Gap KILLED = Gap.hiding("killed", "It was killed. ".repeat(30) + "Do this.");

  @Test
  void threeLeaksWithManyStacksFitSixtyLinesAndKeepTheFieldAndTheGap() {
    Variant[] variants =
        IntStream.range(0, 9)
            .mapToObj(i -> variant(Cause.EXIT, deep(i), PATH))
            .toArray(Variant[]::new);
    Finding leak = finding(Kind.LEAK, "netty", variants);

    String text = brief(analysis(List.of(leak, leak, leak), Run.Ending.KILLED, List.of(KILLED)));

    assertFits(text, 60);
    assertThat(text)
        .startsWith("3 findings: 3 leaks.\n  leak  ")
        .contains("Renderer.java:61)", "Cache.entriesByCustomer\n", "DirectByteBuf.buffer\n")
        .contains("gap: killed (could hide a finding)", "Do this.", "What rose:")
        .doesNotContain("ReflectionUtils", "singletons");
  }

  @Test
  void threeMisusesWithFourStacksEachFitSixtyLines() {
    String message = "a " + OWN.repeat(2) + "Thumbnail was written after it was freed";
    List<String> history = List.of("retain to 2 by \"main\" at " + LINE);
    var memory = new Example.Memory(0, "ef".repeat(48));
    var example = new Example(message, null, null, null, 64, 48, 0, 1, memory, history, 1);
    var variant =
        new Variant(
            Cause.WRITE,
            new Amount(9, 432),
            99,
            SITE + SITE,
            deep(1),
            deep(2),
            deep(3),
            deep(4),
            null,
            example);
    Finding misuse = finding(Kind.USE_AFTER_FREE, "netty", variant);

    String text =
        brief(analysis(List.of(misuse, misuse, misuse), Run.Ending.KILLED, List.of(KILLED)));

    assertFits(text, 60);
    assertThat(text).contains("99 times", "  written", "  freed", "  last handled", "  allocated");
  }

  @Test
  void aCleanServerFitsFifteenLinesAndVerboseHasEveryRowWhole() {
    Gap rolled = Gap.harmless("rolled-over", "The start is missing. ".repeat(14).strip());
    Analysis clean = analysis(List.of(), Run.Ending.EXITED, List.of(rolled));

    assertFits(brief(clean), 15);
    assertThat(brief(clean))
        .startsWith("No findings.")
        .contains("gap: rolled-over", "Pool.grow49", "Cache.entriesByCustomer", "ByteBuf.buffer\n")
        .doesNotContain("Pool.grow1");
    assertThat(write(clean, true))
        .contains("Pool.grow1\n", String.join(" -> ", PATH.steps()), "at first  at the end");
  }

  @Test
  void frameworksFoldBetweenOwnFramesUnlessVerbose() {
    Analysis one = of(finding(Kind.LEAK, "unsafe", variant(Cause.EXIT, deep(7), null)));

    assertThat(brief(one))
        .contains(
            "    ... 30 frames in org.springframework, jdk.internal, org.junit\n    " + caller(7));
    assertThat(write(one, true)).contains(LINE + "\n" + FRAMEWORKS.indent(4));
  }

  @Test
  void lostHandlesReadTheSameWheneverTheGcRan() {
    Variant collected = variant(Cause.COLLECTED, deep(1), null);
    Variant atExit = variant(Cause.EXIT, deep(1), HeldBy.NOTHING);
    Variant lost = variant(Cause.LOST, deep(1), HeldBy.NOTHING);
    Variant cleaned = variant(Cause.CLEANER, deep(1), null);

    String mixed = brief(of(finding(Kind.LEAK, "zlib", collected, atExit)));

    assertThat(mixed).contains("in 2 blocks not released", "held by nothing");
    assertThat(List.of(collected, atExit, lost, cleaned))
        .map(each -> brief(of(finding(Kind.LEAK, "zlib", each.plus(each)))))
        .containsOnly(mixed);
  }

  @Test
  void adviceFollowsTheSourceAndTheHolder() {
    Trace cancel = trace(LINE + "\nreactor.core.publisher.FluxPeek$Peek.cancel(FluxPeek.java:146)");
    HeldBy local = HeldBy.parse("a running thread\nin a java.lang.ThreadLocal$ThreadLocalMap");

    assertThat(advice(Kind.LEAK, "netty", variant(Cause.LOST, cancel, HeldBy.NOTHING)))
        .contains("doOnDiscard")
        .doesNotContain("try-with-resources");
    assertThat(advice(Kind.LEAK, "unsafe", variant(Cause.EXIT, deep(1), local)))
        .contains("remove()");
    assertThat(advice(Kind.LEAK, "unsafe", variant(Cause.EXIT, deep(1), PATH)))
        .startsWith("Bound LeastRecentlyUsedProgressiveThumbnailCache.entriesByCustomer,");
    assertThat(advice(Kind.OUT_OF_MEMORY, "direct-buffer", variant(Cause.LIMIT, deep(1), PATH)))
        .contains("raise the limit");
    assertThat(
            advice(
                Kind.OUT_OF_MEMORY, "direct-buffer", variant(Cause.LIMIT, deep(1), HeldBy.NOTHING)))
        .contains("garbage")
        .doesNotContain("raise");
  }

  @Test
  void aKilledRunIsNotToldToRecordForLonger() {
    var rise = new Growth(1 << 20, Duration.ZERO, Duration.ofMinutes(1), null);
    List<Variant> variants = List.of(variant(Cause.GROWTH, deep(1), PATH));
    Finding growth = Finding.ofGrowth("unsafe", SITE, false, variants, rise);

    assertThat(Advice.of(growth, of(growth), false).get(0)).contains("record for longer");
    assertThat(Advice.of(growth, analysis(List.of(growth), Run.Ending.KILLED, List.of()), false))
        .noneMatch(advice -> advice.contains("longer"));
  }

  @Test
  void aNameOfAnyLengthStaysWithinTheWidthAndStaysText() {
    String name = "\033[2J😀".repeat(90);
    var trace =
        new Trace(name, new Stack(List.of(name + ".m(A.java:1)"), List.of(name + ".v(B.java)")));
    Gap gap = Gap.hiding("cut", name + " is cut.");
    Finding leak = finding(Kind.LEAK, "unsafe", variant(Cause.EXIT, trace, HeldBy.parse(name)));

    String text = brief(analysis(List.of(leak), Run.Ending.EXITED, List.of(gap)));

    assertFits(text, 60);
    assertThat(text).contains(".m(A.java:1)").doesNotContainPattern("[\\p{C}&&[^\\n]]");
  }

  @Test
  void aNameLosesItsPackageBeforeAnyOfItsClassOrLine() {
    String frame = "com.acme.shop.Renderer.compress(Renderer.java:6)";

    assertThat(List.of(48, 47, 39, 30))
        .map(room -> Lines.shorten(frame, room))
        .containsExactly(
            frame,
            "c.a.s.Renderer.compress(Renderer.java:6)",
            "Renderer.compress(Renderer.java:6)",
            "Rendere...ess(Renderer.java:6)");
  }

  @Test
  void aLeakInCKeepsItsFunctionUnderAnyStack() {
    Trace inC = trace("encode(libcodec.so)\n" + FRAMEWORKS + LINE + "\n" + FRAMEWORKS + caller(1));
    Finding leak = finding(Kind.LEAK, "malloc", variant(Cause.EXIT, inC, HeldBy.NOTHING));

    String text = brief(analysis(List.of(leak, leak, leak), Run.Ending.KILLED, List.of(KILLED)));

    assertFits(text, 60);
    assertThat(text).contains("    encode(libcodec.so)\n", "C code allocated it.");
  }

  private static void assertFits(String text, int lines) {
    assertThat(text.lines())
        .as(text)
        .hasSizeLessThanOrEqualTo(lines)
        .allMatch(line -> line.codePoints().count() <= 120);
  }

  private static String advice(Kind kind, String source, Variant variant) {
    Finding finding = finding(kind, source, variant);
    return String.join("\n", Advice.of(finding, of(finding), false));
  }

  private static String caller(int line) {
    return OWN + "ThumbnailController.get(ThumbnailController.java:" + line + ")";
  }

  private static Trace deep(int line) {
    return trace(LINE + "\n" + FRAMEWORKS + caller(line) + "\n" + FRAMEWORKS);
  }

  private static Trace trace(String stack) {
    return new Trace("http-nio-8080-exec-1", Stack.parse(stack, Frames.method(LINE)));
  }

  private static Variant variant(Cause cause, Trace allocated, @Nullable HeldBy heldBy) {
    Trace none = Trace.NONE;
    return new Variant(
        cause, new Amount(1, 3 << 20), 1, null, allocated, none, none, none, heldBy, Example.NONE);
  }

  private static Finding finding(Kind kind, String source, Variant... variants) {
    return new Finding(kind, source, "0", SITE, null, false, List.of(variants), null);
  }

  private static LiveSite pool(int number) {
    var share = new LiveSite.Share(Trace.NONE, Trace.NONE, null, new Amount(1, number << 20));
    String site = OWN.repeat(3) + "Pool.grow" + number;
    return new LiveSite(site, "unsafe", State.POOL, "A pool.", PATH, false, List.of(share), null);
  }

  private static Analysis of(Finding finding) {
    return analysis(List.of(finding), Run.Ending.EXITED, List.of());
  }

  private static Analysis analysis(List<Finding> findings, Run.Ending ending, List<Gap> gaps) {
    Analysis base = MadeUp.analysis(List.of(MadeUp.finding(Kind.LEAK, 1, 1, LINE)));
    var run =
        new Run("1", Run.Tracker.AGENT, 1, Instant.EPOCH, Duration.ZERO, ending, null, Amount.NONE);
    List<Part> rose = List.of(Part.HEAP, Part.METASPACE_AND_CODE, Part.MAPPED_FILES, Part.TRACKED);
    var last = new Resident.Sample(1 << 30, 0, 0, Map.of(Part.MAPPED_FILES, 1L << 26));
    return new Analysis(
        base.start(),
        base.duration(),
        List.of(run),
        gaps,
        List.of(),
        findings,
        IntStream.range(0, 50).mapToObj(TextReportTest::pool).toList(),
        base.stacks(),
        base.peak(),
        base.timeline(),
        new Resident(Resident.Sample.NONE, last, rose, false, 1, List.of("1")),
        null,
        base.excused());
  }

  private static String brief(Analysis analysis) {
    return write(analysis, false);
  }

  private static String write(Analysis analysis, boolean verbose) {
    var out = new StringWriter();
    try {
      new TextReport(false, verbose).write(analysis, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toString();
  }
}
