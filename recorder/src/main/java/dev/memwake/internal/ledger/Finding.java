package dev.memwake.internal.ledger;

import org.jspecify.annotations.Nullable;

/** The blocks that have one fault at the same stacks, with the first of them as the example. */
public final class Finding {
  private final int id;
  private final Fault first;
  private long entries;
  private double blocks;
  private double bytes;
  private long occurrences;
  private Spread spread = Spread.NONE;

  /**
   * The totals at one instant.
   *
   * @param entries the blocks that were really seen, before any weighting
   */
  public record Totals(long entries, long blocks, long bytes, long occurrences) {}

  Finding(int id, Fault first) {
    this.id = id;
    this.first = first;
  }

  public int id() {
    return id;
  }

  public Fault first() {
    return first;
  }

  public synchronized Totals totals() {
    Entry example = first.entry();
    long size = example == null ? Entry.UNKNOWN_SIZE : example.origin().bytesOf(blocks, bytes);
    return new Totals(entries, Math.round(blocks), size, occurrences);
  }

  /** The entry is null for a fault on no block. */
  public synchronized Totals addBlock(@Nullable Entry entry) {
    entries++;
    occurrences++;
    blocks += entry == null ? 1 : entry.weight();
    bytes += entry == null ? 0 : entry.weightedBytes();
    spread = entry == null ? spread : spread.plus(Spread.of(entry));
    return totals();
  }

  synchronized Spread spread() {
    return spread;
  }

  public synchronized void addRepeat() {
    occurrences++;
  }
}
