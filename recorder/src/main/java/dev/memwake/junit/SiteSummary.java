package dev.memwake.junit;

import dev.memwake.format.Units;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A run's failures by site, since one bug tends to fail many tests. */
final class SiteSummary {
  private final Map<Site, Failed> bySite = new LinkedHashMap<>();
  private int failures;

  private record Failed(int tests, String first) {}

  synchronized void add(String test, Collection<Site> sites) {
    Set<Site> distinct = new HashSet<>(sites);
    failures += distinct.isEmpty() ? 0 : 1;
    for (Site site : distinct) {
      bySite.merge(
          site, new Failed(1, test), (known, next) -> new Failed(known.tests + 1, known.first));
    }
  }

  /** The sites that failed the most tests come first. Empty if no test failed. */
  synchronized Optional<String> text() {
    List<String> lines =
        bySite.entrySet().stream()
            .sorted(
                Comparator.comparingInt((Map.Entry<Site, Failed> row) -> -row.getValue().tests)
                    .thenComparing(row -> row.getKey().frame()))
            .map(row -> line(row.getKey(), row.getValue()))
            .toList();
    String heading =
        Units.count(failures, "failure") + " from " + Units.count(lines.size(), "site") + ":\n";
    return lines.isEmpty()
        ? Optional.empty()
        : Optional.of(lines.stream().collect(Collectors.joining("\n", heading, "")));
  }

  private static String line(Site site, Failed failed) {
    return "  %s%s at %s (%s)\n    in %s%s"
        .formatted(
            site.kind().label(),
            site.ofType(),
            site.frame(),
            site.source(),
            failed.first,
            failed.tests == 1 ? "" : " and " + Units.count(failed.tests - 1, "other test"));
  }
}
