package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.KnownCode;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.analyzer.report.Lines.Style;
import dev.memwake.format.Cause;
import dev.memwake.format.Frames;
import dev.memwake.format.Kind;
import dev.memwake.format.Units;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** One finding as text: what happened, the stacks newest first, then what to do. */
final class FindingText {
  private static final int MOST_VARIANTS = 3;
  private static final int MOST_FRAMES = 16;
  private static final int LIBRARY_FRAMES_AT_EACH_END = 3;

  /** More than the recorder keeps of one buffer, whose first steps matter as much as its last. */
  private static final int MOST_HISTORY = 40;

  private static final int BYTES_PER_ROW = 16;

  private final Lines lines;
  private final Finding finding;
  private final Set<List<Object>> printed = new HashSet<>();

  FindingText(Lines lines, Finding finding) {
    this.lines = lines;
    this.finding = finding;
  }

  void write() throws IOException {
    lines
        .add(Style.RED, finding.kind().label() + ":")
        .line(Style.BOLD, " " + Wording.headline(finding) + " (" + finding.source() + ")");
    if (finding.kind().isMisuse() && finding.occurrences() > 1) {
      lines.line(
          "  in all "
              + Units.count(finding.occurrences(), "time")
              + ", on "
              + Wording.amount(finding.amount(), finding.estimated()));
    }
    if (finding.kind() != Kind.OUT_OF_MEMORY && finding.lines().size() > 1) {
      for (Map.Entry<String, Amount> line : finding.lines().entrySet()) {
        lines.line(
            "  " + Wording.amount(line.getValue(), finding.estimated()) + " from " + line.getKey());
      }
    }
    List<Variant> variants = finding.variants();
    for (Variant variant : variants.subList(0, Math.min(MOST_VARIANTS, variants.size()))) {
      if (variants.size() > 1 || finding.kind() == Kind.OUT_OF_MEMORY) {
        lines.line(Style.BOLD, "  " + heading(variant));
      }
      variant(variant);
    }
    if (variants.size() > MOST_VARIANTS) {
      String more = Units.count(variants.size() - MOST_VARIANTS, "more stack");
      lines.line(Style.FAINT, "  and " + more + " (--format json has them all)");
    }
    Growth growth = finding.growth();
    if (growth != null && growth.ages() != null) {
      lines.paragraph("  ", Wording.ages(growth.ages()));
    }
    for (String advice : Wording.advice(finding)) {
      lines.paragraph("  ", advice);
    }
  }

  private void variant(Variant variant) throws IOException {
    if (variant.test() != null) {
      lines.line("  in test " + variant.test());
    }
    for (LabelledTrace step : LabelledTrace.of(finding, variant)) {
      // Whichever thread ran a check is not to blame for what it found.
      boolean check = step.verb().equals(Cause.DAMAGE.verb());
      String by =
          check || step.trace().thread() == null ? "" : " by \"" + step.trace().thread() + "\"";
      stack("  " + step.verb() + by + " at", step.trace().stack());
    }
    if (!variant.allocated().known()
        && variant.cause() != Cause.UNKNOWN
        && finding.kind() != Kind.CRASH) {
      boolean earlier = finding.site().equals(Frames.BEFORE_THE_ATTACH);
      lines.line("  allocated " + (earlier ? "" : "in ") + finding.site());
    }
    history(variant.example().history());
    if (variant.heldBy() != null) {
      for (String line : variant.heldBy().lines()) {
        lines.line("  " + line);
      }
    } else if (finding.variants().stream().anyMatch(other -> other.heldBy() != null)) {
      lines.line("  its holder is not known");
    }
    if (variant.example().memory() != null) {
      memory(variant.example(), variant.example().memory());
    }
  }

  /** What tells a variant from the others, beside its stacks and its holder. */
  private String heading(Variant variant) {
    boolean oneCause = finding.variants().stream().allMatch(v -> v.cause() == variant.cause());
    return Wording.amount(variant.amount(), finding.estimated())
        + (oneCause ? ":" : ", " + variant.cause().phrase() + ":");
  }

  private void stack(String heading, Stack stack) throws IOException {
    List<String> frames = stack.frames();
    if (!printed.add(List.of(heading, stack))) {
      lines.line(heading + " the same stack as above, from " + frames.get(0));
      return;
    }
    lines.line(heading);
    boolean throughALibrary = stack.goesThroughALibrary();
    if (throughALibrary) {
      libraryFrames(stack.above());
    }
    int site = Math.max(0, frames.indexOf(stack.locate(finding.site())));
    // Only a native stack has frames above its site, and those do not count against it.
    int shown = MOST_FRAMES + (finding.source().equals("malloc") ? site : 0);
    shown = Math.max(shown, framesToTellApart(stack));
    for (int i = 0; i < Math.min(shown, frames.size()); i++) {
      lines.add(Style.PLAIN, "    " + frames.get(i));
      String via = i == 0 && !throughALibrary ? stack.via() : null;
      lines.line(Style.FAINT, via == null ? "" : " via " + shortName(via));
    }
    if (frames.size() > shown) {
      lines.line(Style.FAINT, "    ... " + (frames.size() - shown) + " more");
    }
  }

  /** Stacks that differ only in an old caller are shown as far as that caller. */
  private int framesToTellApart(Stack stack) {
    Object[] frames = stack.frames().toArray();
    return finding.variants().stream()
        .limit(MOST_VARIANTS)
        .flatMap(variant -> LabelledTrace.of(finding, variant).stream())
        .mapToInt(step -> 1 + Arrays.mismatch(frames, step.trace().stack().frames().toArray()))
        .max()
        .orElse(0);
  }

  /** Shows the two ends of a library's frames, which say what it was doing. */
  private void libraryFrames(List<String> above) throws IOException {
    int first =
        IntStream.range(0, above.size())
            .filter(i -> KnownCode.mayBeSite(above.get(i)))
            .findFirst()
            .orElse(0);
    List<String> frames = above.subList(Math.max(0, first - 1), above.size());
    for (int i = 0; i < frames.size(); i++) {
      if (i < LIBRARY_FRAMES_AT_EACH_END || i >= frames.size() - LIBRARY_FRAMES_AT_EACH_END) {
        lines.line(Style.FAINT, "    " + frames.get(i));
      } else if (i == LIBRARY_FRAMES_AT_EACH_END) {
        lines.line(Style.FAINT, "    ... " + (frames.size() - 2 * i) + " more");
      }
    }
  }

  /** Such as {@code Unsafe.allocateMemory}. */
  private static String shortName(String frame) {
    String method = Frames.method(frame);
    String name = method.substring(method.lastIndexOf('.', method.lastIndexOf('.') - 1) + 1);
    return name.replaceFirst("^\\$Proxy\\d+\\.", "");
  }

  private void history(List<String> history) throws IOException {
    if (history.isEmpty()) {
      return;
    }
    int skipped = Math.max(0, history.size() - MOST_HISTORY);
    lines.line("  history, oldest first" + (skipped > 0 ? ", after " + skipped + " more" : ""));
    for (String step : history.subList(skipped, history.size())) {
      lines.line("    " + step);
    }
  }

  /** The bytes round the damage, with the bad ones in brackets. */
  private void memory(Example example, Example.Memory memory) throws IOException {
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
