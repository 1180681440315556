package dev.memwake.junit;

import dev.memwake.format.Glob;
import dev.memwake.format.Kind;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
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
record Rules(boolean enabled, boolean alone, long maxPeakBytes, List<Glob> expectedLeaks) {
  static Rules forRun(boolean parallel) {
    return new Rules(true, !parallel, Long.MAX_VALUE, List.of());
  }

  Rules within(ExtensionContext context) {
    boolean isolated = alone || AnnotationSupport.isAnnotated(context.getElement(), Isolated.class);
    return AnnotationSupport.findAnnotation(context.getElement(), MemoryChecked.class)
        .map(checked -> new Rules(checked.enabled(), isolated, limitIn(checked), leaksIn(checked)))
        .orElseGet(() -> new Rules(enabled, isolated, maxPeakBytes, expectedLeaks));
  }

  /** Only the site counts: the rest of a stack has the test's own name, which a pattern may fit. */
  boolean expectsLeak(Stack allocatedAt) {
    return expectedLeaks.stream().anyMatch(pattern -> pattern.matches(allocatedAt.site()));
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

  private List<Glob> leaksIn(MemoryChecked checked) {
    List<Glob> patterns = new ArrayList<>(expectedLeaks);
    for (String site : checked.expectedLeaks()) {
      if (site.isBlank()) {
        throw new ExtensionConfigurationException("A site in expectedLeaks is empty");
      }
      patterns.add(Glob.of(site.strip()));
    }
    return patterns;
  }
}
