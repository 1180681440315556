package dev.memwake.internal.verdict;

import dev.memwake.format.Cause;
import dev.memwake.format.Kind;
import dev.memwake.format.Units;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Evidence;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Finding;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Trace;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Records a native allocation that failed, with the blocks that were live and their holders. */
public final class Shortages {
  private static final int MOST_HOLDERS = 10;

  private final Ledger ledger;
  private final Verdicts verdicts;
  private final Map<String, AtomicReference<@Nullable Finding>> byLimit = new ConcurrentHashMap<>();

  /**
   * What an allocation ran into.
   *
   * @param name such as {@code the JDK's limit on direct memory}
   * @param bytes its size, or {@link Entry#UNKNOWN_SIZE}
   * @param sources those whose blocks count against it, or none for all
   */
  public record Limit(String name, long bytes, Set<String> sources) {
    public static final Limit SYSTEM =
        new Limit("the system's memory", Entry.UNKNOWN_SIZE, Set.of());
  }

  public Shortages(Ledger ledger, Verdicts verdicts) {
    this.ledger = ledger;
    this.verdicts = verdicts;
  }

  /** Only the first failure at each limit is looked into. The others add to its count. */
  public void report(Limit limit, String source, long wanted) {
    AtomicReference<@Nullable Finding> first = new AtomicReference<>();
    AtomicReference<@Nullable Finding> earlier = byLimit.putIfAbsent(limit.name(), first);
    if (earlier == null) {
      first.set(record(limit, source, wanted));
    } else {
      Optional.ofNullable(earlier.get()).ifPresent(Finding::addRepeat);
    }
  }

  private Finding record(Limit limit, String source, long wanted) {
    Trace at = ledger.here();
    String message =
        (wanted == Entry.UNKNOWN_SIZE
                ? "an allocation"
                : "an allocation of " + Units.count(wanted, "byte"))
            + " failed at "
            + limit.name()
            + (limit.bytes() == Entry.UNKNOWN_SIZE
                ? ""
                : ", which is " + Units.size((double) limit.bytes()));
    List<Ruling> largest = largestHolders(limit);
    // A request that is larger than all that is held is itself what went wrong.
    if (largest.isEmpty() || (double) wanted > bytesOf(largest)) {
      Evidence evidence = new Evidence.Shortage(message, at.stack().site(), source, null);
      return ledger
          .findings()
          .reportTogether(
              new Fault(Kind.OUT_OF_MEMORY, Cause.LIMIT, null, at, evidence), List.of());
    }
    Ruling top = largest.get(0);
    List<Finding> findings = new ArrayList<>();
    for (Ruling ruling : largest) {
      Evidence evidence =
          new Evidence.Shortage(
              message, top.siteStack().site(), top.origin().blockType().source(), ruling.heldBy());
      Fault fault =
          new Fault(Kind.OUT_OF_MEMORY, Cause.LIMIT, ruling.entries().get(0), null, at, evidence);
      findings.add(ledger.findings().reportTogether(fault, ruling.entries()));
    }
    return findings.get(0);
  }

  /** Those of the site that holds most come first. */
  private List<Ruling> largestHolders(Limit limit) {
    List<Ruling> all =
        verdicts.glanceAt(
            origin ->
                limit.sources().isEmpty() || limit.sources().contains(origin.blockType().source()));
    // A pool grows to hold the buffers that are taken from it, and those have the better sites.
    List<Ruling> taken =
        all.stream().filter(ruling -> ruling.origin().ownership() != Ownership.LIBRARY).toList();
    List<Ruling> telling = 8 * bytesOf(taken) >= bytesOf(all) ? taken : all;
    Map<String, Double> bySite = new HashMap<>();
    telling.forEach(ruling -> bySite.merge(ruling.siteStack().site(), ruling.bytes(), Double::sum));
    return telling.stream()
        .filter(ruling -> ruling.bytes() > 0)
        .sorted(
            Comparator.comparingDouble(
                    (Ruling ruling) -> bySite.getOrDefault(ruling.siteStack().site(), 0.0))
                .thenComparingDouble(Ruling::bytes)
                .reversed())
        .limit(MOST_HOLDERS)
        .toList();
  }

  private static double bytesOf(List<Ruling> rulings) {
    return rulings.stream().mapToDouble(Ruling::bytes).sum();
  }
}
