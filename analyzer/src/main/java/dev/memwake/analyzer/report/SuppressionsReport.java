package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.KnownCode;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Code;
import dev.memwake.format.Frames;
import dev.memwake.format.Kind;
import dev.memwake.format.Suppression;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A suppression file that accepts these findings and as little else as it can. A line names the
 * site and the way to it, but nothing that an unrelated edit would change, such as a line number.
 */
public record SuppressionsReport() implements Report {
  /** A site with more ways to it gets one line, so that the file stays within its size limit. */
  private static final int MOST_LINES_FOR_A_FINDING = 100;

  @Override
  public void write(Analysis analysis, Writer out) throws IOException {
    // In the order of the lines, so that two versions of the file compare well.
    Map<String, String> comments = new TreeMap<>();
    for (Finding finding : analysis.findings()) {
      linesOf(finding).forEach((line, variants) -> comments.put(line, comment(finding, variants)));
    }
    for (Map.Entry<String, String> line : comments.entrySet()) {
      out.write("# " + Printable.of(line.getValue()) + "\n" + line.getKey() + "\n\n");
    }
  }

  private static Map<String, List<Variant>> linesOf(Finding finding) {
    Map<String, List<Variant>> lines =
        finding.variants().stream()
            .collect(Collectors.groupingBy(variant -> line(finding, wayTo(finding, variant))));
    // Which stacks a sample or a hot line has is a matter of chance.
    boolean byChance =
        finding.estimated()
            || finding.variants().stream().anyMatch(variant -> !variant.siteStack().wasTaken());
    return lines.size() > MOST_LINES_FOR_A_FINDING || (byChance && !finding.kind().isMisuse())
        ? Map.of(line(finding, List.of()), finding.variants())
        : lines;
  }

  private static String line(Finding finding, List<String> via) {
    return Suppression.lineFor(finding.kind(), finding.source(), finding.site(), via);
  }

  /** The faulty method if there is one, and the test or the caller that led there. */
  private static List<String> wayTo(Finding finding, Variant variant) {
    if (finding.kind() != Kind.LEAK && !finding.kind().isMisuse()) {
      return List.of();
    }
    boolean caught = variant.caughtInTheAct() && variant.detected().known();
    Stack stack = caught ? variant.detected().stack() : variant.siteStack();
    Stream<String> faulty = stack.frames().stream().limit(caught ? 1 : 0);
    return Stream.concat(faulty, callerIn(stack.frames()).stream())
        .map(Frames::method)
        .filter(method -> !method.equals(finding.site()))
        .distinct()
        .toList();
  }

  /** The method that a test framework called, or else the nearest caller outside the JDK. */
  private static Optional<String> callerIn(List<String> frames) {
    List<String> callers = new ArrayList<>();
    String previous = "";
    for (String frame : frames) {
      boolean framework = Code.isTestFramework(Frames.className(frame));
      if (framework && previous.startsWith("java.lang.reflect.")) {
        return callers.stream().reduce((newer, older) -> older);
      }
      // A method with no line is native, or is generated under a name that may change.
      boolean hasLine = frame.matches(".*:\\d+\\)");
      if (!framework && hasLine && KnownCode.WITHOUT_PACKAGES.of(frame) != Code.JDK) {
        callers.add(frame);
      }
      if (frame.contains(".<clinit>(")) {
        break; // whoever came first had the class initialized
      }
      previous = frame;
    }
    return callers.stream()
        .filter(frame -> !Frames.method(frame).equals(Frames.method(frames.get(0))))
        .findFirst()
        .filter(KnownCode::mayBeSite);
  }

  private static String comment(Finding finding, List<Variant> variants) {
    Variant first = variants.get(0);
    String type = first.example().type();
    String what =
        finding.kind().isMisuse()
            ? first.example().message()
            : Wording.amount(Amount.sum(variants, Variant::amount), finding.estimated())
                + (type == null ? "" : ", " + type);
    String where =
        first.caughtInTheAct() && first.detected().known()
            ? first.detected().stack().frames().get(0)
            : first.siteStack().locate(finding.site());
    Optional<String> test =
        variants.stream().map(Variant::test).filter(Objects::nonNull).findFirst();
    return what + ", at " + where + test.map(name -> ", in test " + name).orElse("");
  }
}
