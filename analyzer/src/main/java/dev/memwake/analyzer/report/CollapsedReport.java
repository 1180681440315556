package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Measure;
import dev.memwake.analyzer.model.StackUsage;
import dev.memwake.format.Frames;
import java.io.IOException;
import java.io.Writer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Folded stacks for other flame-graph tools: the frames oldest first with semicolons between, then
 * a space and a number.
 *
 * @param countBlocks whether the number is of blocks rather than bytes
 */
public record CollapsedReport(Measure measure, boolean countBlocks) implements Report {
  private static final Pattern LINE = Pattern.compile("(:\\d+)\\)$");

  @Override
  public void write(Analysis analysis, Writer out) throws IOException {
    Map<String, Long> folded = new TreeMap<>();
    Map<String, String> names = new HashMap<>();
    for (StackUsage usage : analysis.stacks()) {
      Amount amount = measure.of(usage);
      long number = countBlocks ? amount.blocks() : amount.knownBytes();
      if (number > 0) {
        folded.merge(fold(usage, names), number, Long::sum);
      }
    }
    for (Map.Entry<String, Long> stack : folded.entrySet()) {
      out.write(stack.getKey() + " " + stack.getValue() + "\n");
    }
  }

  private static String fold(StackUsage usage, Map<String, String> names) {
    var line = new StringJoiner(";");
    List<String> frames = usage.stack().frames();
    for (int i = frames.size() - 1; i >= 0; i--) {
      line.add(names.computeIfAbsent(frames.get(i), CollapsedReport::name));
    }
    if (frames.isEmpty()) {
      line.add(plain(usage.site()));
    }
    return line.add(plain("[" + usage.source() + "]")).toString();
  }

  private static String name(String frame) {
    Matcher line = LINE.matcher(frame);
    return plain(Frames.method(frame) + (line.find() ? line.group(1) : ""));
  }

  /** The format has no escapes, and a Kotlin method's name may have spaces. */
  private static String plain(String name) {
    return Printable.of(name).replace(';', '_').replace(' ', '_');
  }
}
