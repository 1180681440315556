package dev.memwake.junit;

import dev.memwake.format.Glob;
import dev.memwake.format.Kind;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.platform.commons.support.AnnotationSupport;

/**
 * What the annotations on a test and round it ask for.
 *
 * @param alone whether no other test can run at the same time
 */
record Rules(
    boolean enabled,
    boolean alone,
    long maxPeakBytes,
    List<Glob> expectedLeaks,
    List<Glob> expectedMisuse) {
  static Rules forRun(boolean parallel) {
    return new Rules(true, !parallel, Long.MAX_VALUE, List.of(), List.of());
  }

  Rules within(ExtensionContext context) {
    boolean isolated = alone || AnnotationSupport.isAnnotated(context.getElement(), Isolated.class);
    return AnnotationSupport.findAnnotation(context.getElement(), MemoryChecked.class)
        .map(
            checked ->
                new Rules(
                    checked.enabled(),
                    isolated,
                    limitIn(checked),
                    plus(expectedLeaks, checked.expectedLeaks(), "expectedLeaks"),
                    plus(expectedMisuse, checked.expectedMisuse(), "expectedMisuse")))
        .orElseGet(() -> new Rules(enabled, isolated, maxPeakBytes, expectedLeaks, expectedMisuse));
  }

  /** Only the site counts: the rest of a stack has the test's own name, which a pattern may fit. */
  boolean expectsLeak(Stack allocatedAt) {
    return expectedLeaks.stream().anyMatch(pattern -> pattern.matches(allocatedAt.site()));
  }

  /** The site of the faulty call or of the block, since damage may have no call to show. */
  boolean expectsMisuse(Fault fault) {
    if (!fault.kind().isMisuse() || expectedMisuse.isEmpty()) {
      return false;
    }
    Trace call = fault.cause().isCaughtInTheAct() ? fault.detected() : null;
    String ofBlock = Site.of(fault).method();
    String ofCall = call == null ? ofBlock : call.stack().site();
    return expectedMisuse.stream().anyMatch(site -> site.matches(ofCall) || site.matches(ofBlock));
  }

  boolean expects(Fault fault) {
    Entry entry = fault.entry();
    return fault.kind() == Kind.LEAK && entry != null && expectsLeak(entry.origin().stack());
  }

  private long limitIn(MemoryChecked checked) {
    long limit = checked.maxPeakBytes();
    if (limit < MemoryChecked.INHERITED) {
      throw new ExtensionConfigurationException("maxPeakBytes cannot be " + limit);
    }
    return limit == MemoryChecked.INHERITED ? maxPeakBytes : limit;
  }

  private static List<Glob> plus(List<Glob> inherited, String[] sites, String element) {
    List<Glob> patterns = new ArrayList<>(inherited);
    for (String site : sites) {
      if (site.isBlank()) {
        throw new ExtensionConfigurationException("A site in " + element + " is empty");
      }
      patterns.add(Glob.of(site.strip()));
    }
    return patterns;
  }
}
