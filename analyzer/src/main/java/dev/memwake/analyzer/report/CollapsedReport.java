package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Measure;
import dev.memwake.analyzer.model.StackUsage;
import dev.memwake.format.Frames;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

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
    for (StackUsage usage : analysis.stacks()) {
      Amount amount = measure.of(usage);
      long number = countBlocks ? amount.blocks() : amount.knownBytes();
      if (number > 0) {
        folded.merge(fold(usage), number, Long::sum);
      }
    }
    for (Map.Entry<String, Long> stack : folded.entrySet()) {
      out.write(stack.getKey() + " " + stack.getValue() + "\n");
    }
  }

  private static String fold(StackUsage usage) {
    List<String> names = new ArrayList<>();
    List<String> frames = usage.stack().frames();
    for (int i = frames.size() - 1; i >= 0; i--) {
      Matcher line = LINE.matcher(frames.get(i));
      names.add(Frames.method(frames.get(i)) + (line.find() ? line.group(1) : ""));
    }
    if (names.isEmpty()) {
      names.add(usage.site());
    }
    names.add("[" + usage.source() + "]");
    // The format has no escapes, and a Kotlin method's name may have spaces.
    return names.stream()
        .map(name -> Printable.of(name).replace(';', '_').replace(' ', '_'))
        .collect(Collectors.joining(";"));
  }
}
