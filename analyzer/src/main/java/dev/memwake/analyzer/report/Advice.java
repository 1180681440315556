package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.JvmPart;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Cause;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import dev.memwake.format.SourceNames;
import dev.memwake.format.State;
import dev.memwake.format.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What to do about one variant of a finding, by its holder, its source and its live row. */
record Advice(Analysis analysis, Finding finding, Variant variant) {
  private static final Pattern REACTOR = Pattern.compile("\\breactor\\.core\\.publisher\\.");
  private static final Pattern CANCEL = Pattern.compile("^reactor\\..*\\.cancel\\(");
  private static final Pattern TIMER =
      Pattern.compile("ScheduledFutureTask|DelayedWorkQueue|HashedWheel|java\\.util\\.TaskQueue");

  /** A sentence or two in each element, for every variant or only for the largest. */
  static List<String> of(Finding finding, Analysis analysis, boolean everyVariant) {
    List<Variant> variants = finding.variants();
    List<String> traps =
        variants.stream()
            .flatMap(variant -> Stream.ofNullable(variant.heldBy()))
            .flatMap(heldBy -> heldBy.trap().stream())
            .toList();
    Stream<String> general =
        variants.stream()
            .limit(finding.kind() == Kind.LEAK ? variants.size() : 1)
            .map(variant -> new Advice(analysis, finding, variant).text());
    List<String> advice = new ArrayList<>();
    (traps.isEmpty() ? general : traps.stream())
        .distinct()
        .limit(everyVariant ? variants.size() : 1)
        .forEach(advice::add);
    long hot =
        Amount.sum(variants.stream().filter(Variant::lacksStacks).toList(), Variant::amount)
            .blocks();
    if (hot > 0) {
      advice.add(
          "The line was hot, so not every caller was taken for "
              + Units.count(hot, "block")
              + ". The agent's option stacks=all takes them all.");
    }
    return advice;
  }

  private String text() {
    return switch (finding.kind()) {
      case OVERFLOW, UNDERFLOW -> outOfBounds();
      case USE_AFTER_FREE ->
          variant.caughtInTheAct()
              ? "Free the block only after its last use, and drop its address when you do."
              : "The write came between the free and this check. Look for code that keeps the"
                  + " address, or a view of the block, after the free.";
      case DOUBLE_FREE ->
          "Give the block one owner, and remove the release that is not the owner's.";
      case INVALID_FREE -> invalidFree();
      case ZOMBIE_CALL ->
          "Release the object only after its last use, or stop using it once released.";
      case CRASH ->
          "Check the addresses that this call uses. With guard=page, a bad access to a tracked"
              + " block crashes at once, and the report names the block.";
      case OUT_OF_MEMORY -> outOfMemory();
      case LEAK -> leak();
      case GROWTH -> growth();
    };
  }

  private String leak() {
    if (from("arena")) {
      return "Close their arena on every path, where it was opened. Other sites that used the same"
          + " arena have findings too, which the one fix ends.";
    }
    if (variant.cause() == Cause.CHECKPOINT) {
      return "Release it before the checkpoint or the test ends.";
    }
    if (variant.cause() == Cause.TOO_LATE) {
      return "Close it before its parent.";
    }
    if (!isHeld()) {
      return release();
    }
    String reason =
        row().filter(row -> row.state() == State.LEAKED).map(row -> row.reason() + " ").orElse("");
    return reason
        + (reason.contains("cleaner")
            ? "Give the cleaner an action that does not refer to the object."
            : drain());
  }

  private String growth() {
    JvmPart part = JvmPart.of(variant.allocated().stack());
    if (from(SourceNames.JVM) || part == JvmPart.JNI_COPIES) {
      return part.describe();
    }
    if (from(SourceNames.GENERATED_CLASS)) {
      return "This line keeps generating classes, which stay in metaspace until their loader is"
          + " collected. The bytes are those of their class files. Generate each once, and reuse it.";
    }
    if (from(SourceNames.THREAD)) {
      return "Share one executor, or shut down each one that this line makes.";
    }
    String step =
        isHeld()
            ? drain()
            : isMadeByC() || variant.heldBy() != null
                ? release()
                : "No holder is known. Find what keeps these blocks, and bound it or release them.";
    boolean killed = analysis.runs().stream().anyMatch(run -> run.ending() == Run.Ending.KILLED);
    return killed ? step : step + " If it is a cache that is still filling, record for longer.";
  }

  private String outOfMemory() {
    if (variant.heldBy() == null && !variant.allocated().known()) {
      return "Little was live when it failed, so check the size that was asked for.";
    }
    boolean unreachable = variant.heldBy() != null && !isHeld();
    if (unreachable && row().filter(row -> row.state() == State.LEAKED).isPresent()) {
      return "These blocks were lost before it failed. " + release();
    }
    return unreachable
        ? "These blocks were garbage, which only a collection frees. Reuse or free them yourself,"
            + " and do not run with -XX:+DisableExplicitGC."
        : "These blocks were live when it failed. Bound or release the largest holder, or raise the"
            + " limit if the program needs them all.";
  }

  /** For blocks that something holds. */
  private String drain() {
    HeldBy path = Objects.requireNonNull(variant.heldBy());
    Optional<String> field =
        new OwnCode(finding.site())
            .fieldIn(path)
            .map(i -> OwnCode.fieldOf(path.steps().get(i)).replaceFirst(".*\\.(?=.*\\.)", ""));
    if (TIMER.matcher(path.text()).find()) {
      return "A timer's queue holds them. Cancel each task, and release its block, when its work is"
          + " done.";
    }
    if (path.text().contains("ThreadLocalMap")) {
      return "A thread-local holds them for as long as its thread lives. Release them and call"
          + " remove() when the work is done.";
    }
    boolean collected = row().filter(row -> row.state() == State.REACHABLE).isPresent();
    return "Bound "
        + field.orElse("this holder")
        + (collected
            ? ", or take each out when its work is done."
            : ", or take each out when its work is done, and release what leaves it.");
  }

  /** For blocks that nothing is known to hold. */
  private String release() {
    if (isMadeByC()) {
      return "C code allocated it. Call the library's function that frees it, or fix the path in C"
          + " that skips the free.";
    }
    if (variant.cause() == Cause.CLEANER || from("zlib")) {
      return "Its memory stays until a garbage collection happens to run. Close or end it yourself,"
          + " on every path.";
    }
    if (frames().anyMatch(CANCEL.asPredicate())) {
      return "A cancelled subscription dropped it. Release what you hold in doOnCancel or doFinally,"
          + " and what operators hold in doOnDiscard.";
    }
    if (from(SourceNames.NETTY)) {
      return Stream.concat(frames(), variant.example().history().stream())
              .anyMatch(REACTOR.asPredicate())
          ? "Release it on every path through the pipeline: when your operator throws, and in"
              + " doOnDiscard for what an error, a filter or a cancel drops."
          : "Call release() on every path, errors included, or pass it on to code that does.";
    }
    return "Release it on every path, in a finally block"
        + (variant.example().type() == null ? "." : " or with try-with-resources.");
  }

  private String outOfBounds() {
    Example example = variant.example();
    String earlier =
        variant.caughtInTheAct()
            ? ""
            : " It came before this check: look at the code that was given the block's address.";
    if (example.offset() == Amount.UNKNOWN || example.size() == Amount.UNKNOWN) {
      return "Check the offset against the block's size." + earlier;
    }
    String valid =
        finding.kind() == Kind.UNDERFLOW
            ? "the first valid offset is 0."
            : "the last valid offset is " + (example.size() - 1) + ".";
    return switch (variant.cause()) {
          case READ -> "The read";
          case SIGNAL -> "The access";
          default -> "The write";
        }
        + (" is at offset " + example.offset() + "; ")
        + (example.size() == 0 ? "the block is empty." : valid)
        + earlier;
  }

  private String invalidFree() {
    return switch (variant.cause()) {
      case INTERIOR -> "Free the address that the allocation returned, not one moved on from it.";
      case NOT_OWNED -> "Leave the release to the block's owner, or use the call that made it.";
      default -> "Free only what this allocator returned, and only once.";
    };
  }

  private boolean from(String source) {
    return finding.source().equals(source);
  }

  private boolean isHeld() {
    return variant.heldBy() != null && !variant.heldBy().isLost();
  }

  private boolean isMadeByC() {
    return variant.allocated().stack().whole().stream().anyMatch(OwnCode::isInC);
  }

  private Stream<String> frames() {
    return variant.siteStack().whole().stream();
  }

  /** The live row of these blocks. That of lost blocks may have no holder at all. */
  private Optional<LiveSite> row() {
    return analysis.live().stream()
        .filter(row -> row.site().equals(finding.site()) && from(row.source()))
        .filter(row -> Objects.equals(row.heldBy(), variant.heldBy()) || !isHeld())
        .findFirst();
  }
}
