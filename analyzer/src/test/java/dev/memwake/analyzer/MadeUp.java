package dev.memwake.analyzer;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Excused;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Peak;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.StackUsage;
import dev.memwake.analyzer.model.Timeline;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Cause;
import dev.memwake.format.Frames;
import dev.memwake.format.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Analyses that no recording stands behind. */
public final class MadeUp {
  private MadeUp() {}

  public static Finding finding(Kind kind, long blocks, long bytes, String allocatedAt) {
    return finding(kind, new Amount(blocks, bytes), allocatedAt, "", "");
  }

  /** A stack has a frame on each line. */
  public static Finding finding(
      Kind kind, Amount amount, String allocatedAt, String freedAt, String detectedAt) {
    Trace allocated = trace(allocatedAt);
    var variant =
        new Variant(
            Cause.EXIT,
            amount,
            1,
            null,
            allocated,
            Trace.NONE,
            trace(freedAt),
            trace(detectedAt),
            null,
            Example.NONE);
    String site = Frames.method(allocated.stack().frames().get(0));
    return new Finding(kind, "unsafe", kind.label(), site, null, false, List.of(variant), null);
  }

  /** Each finding's blocks are also the live blocks of its stack. */
  public static Analysis analysis(List<Finding> findings) {
    var run =
        new Run(
            "1",
            Run.Tracker.AGENT,
            1,
            Instant.EPOCH,
            Duration.ZERO,
            Run.Ending.EXITED,
            null,
            Amount.NONE);
    return new Analysis(
        Instant.EPOCH,
        Duration.ZERO,
        List.of(run),
        List.of(),
        List.of(),
        findings,
        List.of(),
        findings.stream().map(MadeUp::usage).toList(),
        new Peak(Amount.NONE, Duration.ZERO, false, List.of()),
        new Timeline(Duration.ZERO, Map.of(), Map.of(), List.of()),
        null,
        null,
        Excused.NOTHING);
  }

  private static StackUsage usage(Finding finding) {
    Amount all = finding.amount();
    Stack stack = finding.first().allocated().stack();
    return new StackUsage(finding.site(), finding.source(), stack, false, all, all, all, all);
  }

  private static Trace trace(String stack) {
    return new Trace("main", Stack.parse(stack, null));
  }
}
