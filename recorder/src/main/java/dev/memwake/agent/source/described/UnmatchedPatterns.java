package dev.memwake.agent.source.described;

import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The user's patterns that have matched no class so far. Each is a gap when a recording ends. */
final class UnmatchedPatterns {
  private final Ledger ledger;
  private final Set<NamePattern> patterns = ConcurrentHashMap.newKeySet();

  UnmatchedPatterns(Ledger ledger, List<Description> descriptions) {
    this.ledger = ledger;
    for (Description description : descriptions) {
      patterns.addAll(description.types);
    }
  }

  /** Notes a class, by its own name and those of its supertypes, that these descriptions cover. */
  void strikeOff(List<Description> matching, Collection<String> lineage) {
    for (Description description : matching) {
      for (NamePattern pattern : description.types) {
        if (lineage.stream().anyMatch(pattern::matches) && patterns.remove(pattern)) {
          ledger.gaps().close(gapFor(pattern));
        }
      }
    }
  }

  void report() {
    for (NamePattern pattern : patterns) {
      Gap gap = gapFor(pattern);
      if (ledger.gaps().open(gap)) {
        System.err.println("memwake: " + gap.message());
      }
    }
  }

  private static Gap gapFor(NamePattern pattern) {
    return new Gap(
        "no-match:" + pattern.text(),
        pattern.text()
            + ", from zombies= or handles=, matched nothing: no concrete class of that name, or"
            + " that extends one of that name, has been loaded outside the JDK. Give the name with"
            + " its package, as in com.acme.Lease or com.acme.pool.*. With no released-by line, the"
            + " class must be AutoCloseable.");
  }
}
