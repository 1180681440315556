package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Frames;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.Kind;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.analyzer.report.Lines.Style;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** One finding as text: what happened, the stacks newest first, then what to do. */
final class FindingText {
  private static final int MOST_VARIANTS = 3;
  private static final int MOST_FRAMES = 16;

  /** More than the recorder keeps of one buffer, whose first steps matter as much as its last. */
  private static final int MOST_HISTORY = 40;

  private static final int BYTES_PER_ROW = 16;

  private final Lines lines;
  private final Finding finding;

  FindingText(Lines lines, Finding finding) {
    this.lines = lines;
    this.finding = finding;
  }

  void write() throws IOException {
    lines
        .add(Style.RED, finding.kind().label() + ":")
        .line(Style.BOLD, " " + Wording.headline(finding) + " (" + finding.source() + ")");
    boolean misuse = finding.kind() != Kind.LEAK && finding.kind() != Kind.GROWTH;
    if (misuse && finding.occurrences() > 1) {
      lines.line(
          "  in all "
              + Units.count(finding.occurrences(), "time")
              + ", on "
              + Units.amount(finding.amount(), finding.estimated()));
    }
    List<Variant> variants = finding.variants();
    for (Variant variant : variants.subList(0, Math.min(MOST_VARIANTS, variants.size()))) {
      if (variants.size() > 1) {
        lines.line(Style.BOLD, "  " + Units.amount(variant.amount(), finding.estimated()) + ":");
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
    if (variant.caughtInTheAct()) {
      trace(Wording.detectedVerb(variant), variant.detected());
    } else if (variant.detected().known()) {
      stack("  detected at", variant.detected().stack());
    }
    // Damage that the free itself found has the same stack twice.
    if (variant.caughtInTheAct() || !variant.freed().equals(variant.detected())) {
      trace(Wording.freedVerb(finding), variant.freed());
    }
    trace("allocated", variant.allocated());
    if (!variant.allocated().known() && !variant.cause().equals("unknown")) {
      lines.line("  allocated in " + finding.site());
    }
    history(variant.example().history());
    if (variant.example().memory() != null) {
      memory(variant.example(), variant.example().memory());
    }
  }

  private void trace(String verb, Trace trace) throws IOException {
    if (trace.known()) {
      String by = trace.thread() == null ? "" : " by \"" + trace.thread() + "\"";
      stack("  " + verb + by + " at", trace.stack());
    }
  }

  private void stack(String heading, Stack stack) throws IOException {
    List<String> frames = stack.frames();
    lines.line(heading);
    int site = Math.max(0, frames.indexOf(stack.locate(finding.site())));
    // Only a native stack has frames above its site, and those do not count against it.
    int shown = MOST_FRAMES + (finding.source().equals("malloc") ? site : 0);
    for (int i = 0; i < Math.min(shown, frames.size()); i++) {
      lines.add(Style.PLAIN, "    " + frames.get(i));
      String via = i == 0 ? stack.via() : null;
      lines.line(Style.FAINT, via == null ? "" : " via " + shortName(via));
    }
    if (frames.size() > shown) {
      lines.line(Style.FAINT, "    ... " + (frames.size() - shown) + " more");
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
