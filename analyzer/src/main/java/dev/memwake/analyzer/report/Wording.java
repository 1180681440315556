package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Ages;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.JvmPart;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Cause;
import dev.memwake.format.Frames;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import dev.memwake.format.SourceNames;
import dev.memwake.format.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What every format says of an analysis and of its findings, as plain text. */
final class Wording {
  private static final Pattern C_LIBRARY = Pattern.compile("\\.so(\\.|$)");
  private static final String FREE_IN_C =
      "C code allocated it. Call the library's function that frees it, or fix the path in C that"
          + " skips the free.";

  private Wording() {}

  static String verdict(Analysis analysis) {
    String which = analysis.excused().baseline() == null ? "finding" : "new or larger finding";
    return switch (analysis.verdict()) {
      case CLEAN ->
          "No "
              + which
              + (analysis.stacks().isEmpty()
                  ? "s: no block was tracked. " + nothingTracked(analysis)
                  : "s.");
      case INCONCLUSIVE -> "No " + which + "s, but " + doubt(analysis.gaps());
      case FINDINGS -> {
        Map<Kind, Long> kinds =
            analysis.findings().stream()
                .collect(Collectors.groupingBy(Finding::kind, TreeMap::new, Collectors.counting()));
        yield Units.count(analysis.findings().size(), which)
            + kinds.entrySet().stream()
                .map(kind -> Units.count(kind.getValue(), kind.getKey().label()))
                .collect(Collectors.joining(", ", ": ", "."));
      }
    };
  }

  private static String doubt(List<Gap> gaps) {
    List<String> codes = gaps.stream().map(Gap::code).toList();
    if (codes.contains(Gap.UNTRACKED_GROWTH)) {
      return "the process grew by memory that was not tracked.";
    }
    if (codes.contains(Gap.RESIDENT_GROWTH)) {
      return "the process kept growing.";
    }
    return codes.contains(Gap.POSSIBLY_LEAKED)
        ? "some blocks may be leaked."
        : "the recording has gaps that could hide one.";
  }

  private static String nothingTracked(Analysis analysis) {
    return analysis.runs().stream().anyMatch(run -> run.tracker() == Run.Tracker.AGENT)
        ? "Record while the program does its work."
        : "Record while the program does its work, with -javaagent:memwake.jar.";
  }

  /** Exact, such as {@code 7,000 bytes in 7 blocks}, unless it is an estimate. */
  static String amount(Amount amount, boolean estimated) {
    String blocks = Units.count(amount.blocks(), "block");
    String about = estimated ? "an estimated " : "";
    if (!amount.sized()) {
      return about + blocks + " of unknown size";
    }
    String rounded = size(amount.bytes());
    String exact = Units.count(amount.bytes(), "byte");
    String large = amount.bytes() < 1 << 20 ? exact : exact + " (" + rounded + ")";
    return about + (estimated ? rounded : large) + " in " + blocks;
  }

  /** What happened, without the kind or the source. */
  static String headline(Finding finding) {
    String amount = amount(finding.amount(), finding.estimated());
    Growth growth = finding.growth();
    if (growth != null) {
      String rate =
          finding.amount().sized()
              ? Units.size(growth.perSecond())
              : String.format(Locale.ROOT, "%.1f blocks", growth.perSecond());
      boolean late = growth.began().compareTo(growth.over().dividedBy(10)) > 0;
      String onset = late ? ", from " + Units.time(growth.began()) + " in" : "";
      return "rose by "
          + rate
          + " a second for "
          + Units.time(growth.over())
          + onset
          + ", to "
          + amount;
    }
    if (finding.kind() != Kind.LEAK) {
      return finding.first().example().message();
    }
    String type = finding.first().example().type();
    boolean oneType =
        type != null && finding.variants().stream().allMatch(v -> type.equals(v.example().type()));
    String what =
        oneType && !finding.amount().sized() && !finding.estimated()
            ? Units.count(finding.amount().blocks(), "instance") + " of " + type
            : amount;
    List<String> causes = finding.variants().stream().map(Wording::leakCause).distinct().toList();
    return what + " " + (causes.size() == 1 ? causes.get(0) : "not released");
  }

  /** What to do, a sentence or two in each element. */
  static List<String> advice(Finding finding) {
    Stream<String> traps =
        finding.variants().stream()
            .flatMap(variant -> Stream.ofNullable(variant.heldBy()))
            .flatMap(heldBy -> heldBy.trap().stream());
    List<String> known = traps.distinct().toList();
    List<String> advice = new ArrayList<>(known.isEmpty() ? generalAdvice(finding) : known);
    long hot =
        Amount.sum(
                finding.variants().stream().filter(Variant::lacksStacks).toList(), Variant::amount)
            .blocks();
    if (hot > 0) {
      advice.add(
          "The line was hot, so not every caller was taken for "
              + Units.count(hot, "block")
              + ". The agent's option stacks=all takes them all.");
    }
    return advice;
  }

  private static List<String> generalAdvice(Finding finding) {
    Variant first = finding.first();
    return switch (finding.kind()) {
      case OVERFLOW, UNDERFLOW -> outOfBounds(finding.kind(), first);
      case USE_AFTER_FREE ->
          List.of(
              first.caughtInTheAct()
                  ? "Free the block only after its last use, and drop its address when you do."
                  : "The write came between the free and this check. Look for code that keeps"
                      + " the address, or a view of the block, after the free.");
      case DOUBLE_FREE ->
          List.of("Give the block one owner, and remove the release that is not the owner's.");
      case INVALID_FREE -> List.of(invalidFree(first));
      case ZOMBIE_CALL ->
          List.of("Release the object only after its last use, or stop using it once released.");
      case LEAK ->
          finding.source().equals("arena")
              ? List.of(
                  "Close their arena on every path, where it was opened. Other sites that used the"
                      + " same arena have findings too, which the one fix ends.")
              : finding.variants().stream().flatMap(Wording::leak).distinct().toList();
      case CRASH ->
          List.of(
              "Check the addresses that this call uses. With guard=page, a bad access to a tracked"
                  + " block crashes at once, and the report names the block.");
      case OUT_OF_MEMORY ->
          List.of(
              "These blocks were live when it failed. Bound or release the largest holder, or raise"
                  + " the limit if the program needs them all.");
      case GROWTH -> List.of(growth(finding.source(), first));
    };
  }

  static String ages(Ages ages) {
    return "The youngest block is "
        + Units.time(ages.youngest())
        + " old, the median "
        + Units.time(ages.median())
        + " and the oldest "
        + Units.time(ages.oldest())
        + ".";
  }

  private static String size(long bytes) {
    return Units.size((double) bytes);
  }

  private static String leakCause(Variant variant) {
    return variant.cause() == Cause.CHECKPOINT && variant.test() != null
        ? "left by a test"
        : variant.cause().phrase();
  }

  private static Stream<String> leak(Variant variant) {
    HeldBy heldBy = variant.heldBy();
    if (variant.cause() == Cause.CLEANER) {
      return Stream.of(
          "The memory was held until a garbage collection happened to run. Close the object"
              + " yourself, in try-with-resources.");
    }
    if (variant.cause() == Cause.CHECKPOINT) {
      return Stream.of("Release it before the checkpoint or the test ends.");
    }
    if (heldBy != null && !heldBy.isLost()) {
      return Stream.of(
          "Blocks pile up in this holder, or it keeps more than anything explains. Take each out and"
              + " release it when its work is done. If the holder must keep them, bound it and"
              + " release them all when it is closed.");
    }
    String release =
        isMadeByC(variant)
            ? FREE_IN_C
            : "Release it on every path, in a finally block or with try-with-resources.";
    return heldBy == null
        ? Stream.of(release)
        : Stream.of("The last reference was dropped, so nothing can release it now.", release);
  }

  /** A C frame has a library where a Java frame has its file. */
  private static boolean isMadeByC(Variant variant) {
    return variant.allocated().stack().whole().stream()
        .anyMatch(frame -> C_LIBRARY.matcher(Frames.file(frame)).find());
  }

  private static String growth(String source, Variant variant) {
    JvmPart part = JvmPart.of(variant.allocated().stack());
    if (source.equals(SourceNames.JVM) || part == JvmPart.JNI_COPIES) {
      return part.describe();
    }
    HeldBy heldBy = variant.heldBy();
    String step;
    if (source.equals(SourceNames.GENERATED_CLASS)) {
      step =
          "This line keeps generating classes, which stay in metaspace until their loader is"
              + " collected. The bytes are those of their class files. Generate each class once,"
              + " and reuse it.";
    } else if (heldBy != null && !heldBy.isLost()) {
      step = "Bound the holder above, or release what leaves it.";
    } else if (isMadeByC(variant)) {
      step = FREE_IN_C;
    } else {
      step = "No holder is known. Find what keeps these blocks, and bound it or release them.";
    }
    return step + " If it is a cache that is still filling, record for longer.";
  }

  private static List<String> outOfBounds(Kind kind, Variant variant) {
    Example example = variant.example();
    List<String> advice = new ArrayList<>();
    if (example.offset() != Amount.UNKNOWN && example.size() != Amount.UNKNOWN) {
      String valid =
          kind == Kind.UNDERFLOW
              ? "the first valid offset is 0."
              : "the last valid offset is " + (example.size() - 1) + ".";
      advice.add(
          switch (variant.cause()) {
                case READ -> "The read";
                case SIGNAL -> "The access";
                default -> "The write";
              }
              + " is at offset "
              + example.offset()
              + "; "
              + (example.size() == 0 ? "the block is empty." : valid));
    }
    if (!variant.caughtInTheAct()) {
      advice.add("It came before this check: look at the code that was given the block's address.");
    }
    return advice.isEmpty() ? List.of("Check the offset against the block's size.") : advice;
  }

  private static String invalidFree(Variant variant) {
    return switch (variant.cause()) {
      case INTERIOR -> "Free the address that the allocation returned, not one moved on from it.";
      case NOT_OWNED -> "Leave the release to the block's owner, or use the call that made it.";
      default -> "Free only what this allocator returned, and only once.";
    };
  }
}
