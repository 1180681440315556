package dev.memwake.junit;

import dev.memwake.MemoryError;
import dev.memwake.format.Cause;
import dev.memwake.format.Kind;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.FaultText;
import dev.memwake.internal.ledger.Finding;
import dev.memwake.internal.ledger.Usage;
import dev.memwake.internal.scope.Scope;
import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What is wrong with a test's use of memory, in words. */
final class Failures {
  private static final int CAUSES_SHOWN = 10;

  /** From the reflective call of a test down to the end of its stack. */
  private static final Pattern ENGINE_FRAMES =
      Pattern.compile(
          "(?:\n {4}(?:jdk\\.internal|java\\.lang)\\.reflect\\..*+)*+"
              + "\n {4}org\\.junit\\.(?:platform|jupiter\\.engine)\\..*+(?:\n {4}.*+)*+");

  private final Predicate<Fault> excused;
  private final String subject;
  private final Map<Finding, Fault> faults = new LinkedHashMap<>();
  private @Nullable String excess;

  /** The subject is what has ended, such as "the test". */
  Failures(Predicate<Fault> excused, String subject) {
    this.excused = excused;
    this.subject = subject;
  }

  synchronized void addFaultsOf(Scope scope) {
    scope
        .faults()
        .forEach(
            (finding, fault) -> {
              if (!excused.test(fault)) {
                faults.putIfAbsent(finding, fault);
              }
            });
  }

  void limitPeak(Usage usage, long mostBytes) {
    Stack stack = usage.peakReachedAt();
    if (stack != null && usage.peakBytes() > mostBytes) {
      excess =
          "peak: "
              + usage.peakBytes()
              + " native bytes were live at once, over the limit of "
              + mostBytes
              + "\n  reached at\n"
              + stack.textFromSite("    ");
    }
  }

  boolean isClean() {
    return faults.isEmpty() && excess == null;
  }

  List<Site> sites() {
    return faults.values().stream().map(Site::of).toList();
  }

  /** Whether the error that the library threw into the test has said it all. */
  boolean repeats(Throwable failure) {
    return excess == null
        && faults.values().stream().allMatch(f -> f.describe().equals(failure.getMessage()));
  }

  AssertionError toError(@Nullable String circumstances) {
    String text =
        circumstances == null ? text() : text() + "\n" + withoutEngineFrames(circumstances);
    return faults.isEmpty()
        ? new AssertionError(text)
        : new MemoryError(faults.values().iterator().next().kind().label(), text);
  }

  String text() {
    List<String> causes = new ArrayList<>();
    faults.entrySet().stream()
        .limit(CAUSES_SHOWN)
        .forEach(cause -> causes.add(describe(cause.getKey(), cause.getValue())));
    if (faults.size() > CAUSES_SHOWN) {
      causes.add("and " + (faults.size() - CAUSES_SHOWN) + " more");
    }
    if (excess != null) {
      causes.add(excess);
    }
    return withoutEngineFrames(String.join("\n", causes));
  }

  static String withoutEngineFrames(String text) {
    return ENGINE_FRAMES.matcher(text).replaceAll("");
  }

  /** The first line ends with the source, as a finding's does in the analyzer. */
  private String describe(Finding finding, Fault fault) {
    Site site = Site.of(fault);
    long others = finding.totals().entries() - 1;
    String text =
        fault.kind() == Kind.LEAK && fault.cause() == Cause.CHECKPOINT && fault.detected() == null
            ? FaultText.leaks(
                finding, (site.ofType() + " still live at the end of " + subject).strip())
            : fault.describe() + (others > 0 ? "\n  and likewise " + others + " more" : "");
    return text.replaceFirst("(?m)$", Matcher.quoteReplacement(" (" + site.source() + ")"));
  }
}
