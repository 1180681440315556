package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.KnownCode;
import dev.memwake.analyzer.model.Run;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.analyzer.report.Lines.Style;
import dev.memwake.format.Cause;
import dev.memwake.format.Frames;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import dev.memwake.format.Units;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One finding as text: what happened, the stacks newest first, the holder, then what to do. */
record FindingText(Analysis analysis, Finding finding, Detail detail) implements Lines.Section {
  private static final int BYTES_PER_ROW = 16;
  private static final int MOST_C_FRAMES = 3;

  /**
   * How much to show.
   *
   * @param depth the frames of a stack, the steps of a holder's path, and those of a history
   */
  record Detail(int variants, int depth) {
    static final Detail ALL = new Detail(Integer.MAX_VALUE, Integer.MAX_VALUE);

    /** Longest first. */
    static final List<Detail> BRIEF =
        List.of(
            new Detail(3, 6),
            new Detail(3, 3),
            new Detail(2, 3),
            new Detail(2, 2),
            new Detail(1, 4),
            new Detail(1, 3),
            new Detail(1, 2),
            new Detail(1, 1));
  }

  @Override
  public void write(Lines lines) throws IOException {
    lines
        .add(Style.RED, finding.kind().label() + ": ")
        .prose(Style.BOLD, Wording.headline(finding) + " (" + finding.source() + ")");
    if (detail.depth() > 1) {
      totals(lines);
    }
    List<Variant> variants = distinctVariants();
    Set<Object> printed = new HashSet<>();
    for (Variant variant : variants.stream().limit(detail.variants()).toList()) {
      if (finding.kind() == Kind.OUT_OF_MEMORY || (variants.size() > 1 && detail.variants() > 1)) {
        lines.line(Style.BOLD, "  " + heading(variant));
      }
      variant(lines, variant, printed);
    }
    if (variants.size() > detail.variants()) {
      List<Variant> rest = variants.subList(detail.variants(), variants.size());
      String their = amount(Amount.sum(rest, Variant::amount));
      lines.line(Style.FAINT, "  of these, " + their + " with other stacks, tests or holders");
    }
    Growth growth = finding.growth();
    if (growth != null && growth.ages() != null && isWhole()) {
      lines.prose("  " + Wording.ages(growth.ages()));
    }
    for (String advice : Advice.of(finding, analysis, isWhole())) {
      lines.prose("  " + advice);
    }
    lines.line("");
  }

  private void totals(Lines lines) throws IOException {
    if (finding.kind().isMisuse() && finding.occurrences() > 1) {
      String times = Units.count(finding.occurrences(), "time");
      lines.line("  in all " + times + ", on " + amount(finding.amount()));
    }
    Finding was = ExcusedText.inBaseline(analysis.excused(), finding);
    if (was != null) {
      lines.line("  up from " + ExcusedText.extent(was) + " in the baseline");
    }
    Map<String, Amount> byLine = finding.lines();
    if (finding.kind() != Kind.OUT_OF_MEMORY && byLine.size() > 1) {
      for (var line : byLine.entrySet().stream().limit(detail.depth()).toList()) {
        lines.add(Style.PLAIN, "  " + amount(line.getValue()) + " from ").line(line.getKey());
      }
    }
  }

  private boolean isWhole() {
    return detail.equals(Detail.ALL);
  }

  private String amount(Amount amount) {
    return Wording.amount(amount, finding.estimated());
  }

  /** Variants are one if they differ only in what is not shown, such as when the GC ran. */
  private List<Variant> distinctVariants() {
    Map<Object, Variant> distinct = new LinkedHashMap<>();
    for (Variant variant : finding.variants()) {
      List<Object> key =
          List.of(
              Wording.fate(variant),
              String.valueOf(variant.test()),
              holder(variant),
              isWhole() ? variant.example().historyId() : 0,
              LabelledTrace.of(finding, variant).stream()
                  .map(step -> step.trace().stack())
                  .map(stack -> isWhole() ? stack : ownFrames(stack))
                  .toList());
      distinct.merge(key, variant, Variant::plus);
    }
    return List.copyOf(distinct.values());
  }

  private static List<String> ownFrames(Stack stack) {
    return Stream.concat(
            stack.frames().stream().limit(1), stack.frames().stream().filter(OwnCode::mayBeOwn))
        .toList();
  }

  /** What tells a variant from the others, beside its stacks and its holder. */
  private String heading(Variant variant) {
    String fate = Wording.fate(variant);
    boolean oneFate = finding.variants().stream().map(Wording::fate).allMatch(fate::equals);
    return amount(variant.amount()) + (oneFate ? ":" : ", " + fate + ":");
  }

  private void variant(Lines lines, Variant variant, Set<Object> printed) throws IOException {
    if (variant.test() != null) {
      lines.add(Style.PLAIN, "  in test ").line(variant.test());
    }
    for (LabelledTrace step : LabelledTrace.of(finding, variant)) {
      trace(lines, step, printed);
    }
    if (!variant.allocated().known()
        && variant.cause() != Cause.UNKNOWN
        && finding.kind() != Kind.CRASH) {
      boolean earlier = finding.site().equals(Frames.BEFORE_THE_ATTACH);
      lines.line("  allocated " + (earlier ? "" : "in ") + finding.site());
    }
    history(lines, variant.example().history());
    for (String line : holder(variant)) {
      lines.line("  " + line);
    }
    if (variant.example().memory() != null && detail.depth() > 3) {
      memory(lines, variant.example(), variant.example().memory());
    }
  }

  private void trace(Lines lines, LabelledTrace step, Set<Object> printed) throws IOException {
    // Whichever thread ran a check is not to blame for what it found.
    boolean check = step.verb().equals(Cause.DAMAGE.verb());
    String thread = step.trace().thread();
    String by = check || thread == null || detail.depth() == 1 ? "" : " by \"" + thread + "\"";
    String heading = "  " + step.verb() + by + " at";
    Stack stack = step.trace().stack();
    if (detail.depth() == 1) {
      lines.add(Style.PLAIN, heading + " ").line(stack.frames().get(0));
    } else if (printed.add(List.of(step.verb(), stack))) {
      lines.line(heading);
      stack(lines, stack);
    } else {
      lines.line(heading + " the same stack as above, from " + stack.frames().get(0));
    }
  }

  private List<String> holder(Variant variant) {
    HeldBy path = variant.heldBy();
    if (Wording.isDropped(variant) || (path != null && path.isLost())) {
      // Without the agent, only a collection shows it, and so only some runs would say it.
      boolean searched =
          analysis.runs().stream().anyMatch(run -> run.tracker() == Run.Tracker.AGENT);
      String state = finding.kind() == Kind.LEAK ? "lost" : "unreachable";
      return searched ? List.of("held by nothing: it is " + state) : List.of();
    }
    if (path == null) {
      boolean others = finding.variants().stream().anyMatch(other -> other.heldBy() != null);
      return others ? List.of("its holder is not known") : List.of();
    }
    List<String> steps = new OwnCode(finding.site()).path(path, detail.depth());
    return Stream.concat(Stream.of("held by"), steps.stream().map(step -> "  " + step)).toList();
  }

  private void stack(Lines lines, Stack stack) throws IOException {
    List<String> frames = stack.whole();
    int top = stack.above().size();
    TreeSet<Integer> kept = framesToKeep(stack);
    int next = kept.first();
    for (int i : kept) {
      fold(lines, frames.subList(next, i));
      boolean calleeHidden = i == top && (i == kept.first() || i - next > 1);
      String via = calleeHidden ? stack.via() : null;
      String suffix = via == null ? "" : " via " + shortName(via);
      String frame = Lines.shorten(frames.get(i), Lines.WIDTH - 4 - Math.min(60, suffix.length()));
      if (via == null || frame.contains("...")) {
        lines.add(Style.PLAIN, "    ").line(i < top ? Style.FAINT : Style.PLAIN, frames.get(i));
      } else {
        lines.add(Style.PLAIN, "    " + frame).line(Style.FAINT, suffix);
      }
      next = i + 1;
    }
    fold(lines, frames.subList(next, frames.size()));
  }

  /**
   * Indexes into the whole stack. The newest frame and the site come first, then the C function,
   * the caller that tells this stack from another variant's, the library's line, and own frames.
   */
  private TreeSet<Integer> framesToKeep(Stack stack) {
    List<String> frames = stack.frames();
    int top = stack.above().size();
    IntStream telling =
        IntStream.range(0, frames.size())
            .filter(i -> OwnCode.mayBeOwn(frames.get(i)) && !isInEveryVariant(frames.get(i)));
    List<String> above = stack.above();
    IntStream library =
        IntStream.range(-top, 0).filter(i -> KnownCode.mayBeSite(above.get(top + i)));
    IntStream inC = IntStream.range(-top, 0).filter(i -> OwnCode.isInC(above.get(top + i)));
    Stream<IntStream> wanted =
        isWhole()
            ? Stream.of(IntStream.range(-top, frames.size()))
            : Stream.of(
                IntStream.of(0, Math.max(0, frames.indexOf(stack.locate(finding.site())))),
                inC.limit(Math.min(MOST_C_FRAMES, detail.depth() / 2)),
                telling.limit(1),
                library.limit(1),
                new OwnCode(finding.site()).likeliestFirst(frames));
    return wanted
        .flatMap(IntStream::boxed)
        .distinct()
        .limit(detail.depth())
        .map(i -> top + i)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private boolean isInEveryVariant(String frame) {
    return finding.variants().stream()
        .allMatch(
            variant ->
                LabelledTrace.of(finding, variant).stream()
                    .anyMatch(step -> step.trace().stack().frames().contains(frame)));
  }

  /** One line for a run of frames, which says whose they are. */
  private static void fold(Lines lines, List<String> run) throws IOException {
    if (run.size() == 1) {
      lines.add(Style.PLAIN, "    ").line(Style.FAINT, run.get(0));
    } else if (!run.isEmpty()) {
      List<String> vendors =
          run.stream().map(OwnCode::vendor).filter(name -> !name.isEmpty()).distinct().toList();
      String whose = String.join(", ", vendors.subList(0, Math.min(4, vendors.size())));
      lines.line(
          Style.FAINT,
          "    ... "
              + Units.count(run.size(), "frame")
              + (whose.isEmpty() ? "" : " in " + whose)
              + (vendors.size() > 4 ? " and others" : ""));
    }
  }

  /** Such as {@code Unsafe.allocateMemory}. */
  private static String shortName(String frame) {
    String method = Frames.method(frame);
    String name = method.substring(method.lastIndexOf('.', method.lastIndexOf('.') - 1) + 1);
    return name.replaceFirst("^\\$Proxy\\d+\\.", "");
  }

  /** In brief, only the user's own retains, releases and touches. */
  private void history(Lines lines, List<String> history) throws IOException {
    List<String> steps = history.stream().filter(step -> isWhole() || isOwnStep(step)).toList();
    if (steps.isEmpty() || detail.depth() < 3) {
      return;
    }
    List<String> shown = steps.subList(Math.max(0, steps.size() - detail.depth()), steps.size());
    String part = shown.size() + " of " + history.size() + " steps, ";
    lines.line("  history, " + (shown.size() < history.size() ? part : "") + "oldest first");
    for (String step : shown) {
      lines.line("    " + step);
    }
  }

  private static boolean isOwnStep(String step) {
    int at = step.lastIndexOf(" at ");
    return at < 0 || (!step.startsWith("handled") && OwnCode.mayBeOwn(step.substring(at + 4)));
  }

  /** The bytes round the damage, with the bad ones in brackets. */
  private static void memory(Lines lines, Example example, Example.Memory memory)
      throws IOException {
    lines.line("  memory, by offset");
    int count = memory.hex().length() / 2;
    for (int row = 0; row < count; row += BYTES_PER_ROW) {
      lines.add(Style.FAINT, String.format(Locale.ROOT, "  %6d ", memory.offset() + row));
      boolean open = false;
      for (int i = row; i < Math.min(count, row + BYTES_PER_ROW); i++) {
        long past = memory.offset() + i - example.offset();
        boolean bad = example.offset() != Amount.UNKNOWN && past >= 0 && past < example.length();
        lines.add(Style.PLAIN, bad == open ? " " : bad ? "[" : "]");
        lines.add(bad ? Style.RED : Style.PLAIN, memory.hex().substring(2 * i, 2 * i + 2));
        open = bad;
      }
      lines.line(open ? "]" : "");
    }
  }
}
