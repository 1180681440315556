package dev.memwake.internal.heap;

import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Cause;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Evidence;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Kind;
import dev.memwake.internal.ledger.Quarantine;
import dev.memwake.internal.ledger.Sighting;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Native memory between two guards. Nothing is stored in the memory itself, so no overrun can harm
 * the bookkeeping.
 *
 * <p>Its monitor is held wherever the memory is touched, so that a check on one thread never sees
 * memory that another is poisoning or has given back.
 */
public final class GuardedBlock extends Entry implements Quarantine.Inmate {
  public static final byte GUARD = (byte) 0xEF;
  public static final byte FRESH = (byte) 0xBA;
  public static final byte POISON = (byte) 0xCD;

  /** An allocator or a test's scope takes about a kilobyte. */
  private static final int SHARE_WITH_OWNER = 8;

  private final GuardedHeap heap;
  private final Span span;
  private final Keeper keeper;
  private Phase phase = Phase.UNSEALED;

  /** An overflow ran right through the rear guard. */
  private boolean overrun;

  /** An overflow of the block below ran into this one. */
  private boolean spilledInto;

  private enum Phase {
    /** The guards are not painted yet, since the JDK's own zeroing may run over them. */
    UNSEALED,
    SEALED,
    POISONED,
    GONE
  }

  GuardedBlock(Birth birth, long address, GuardedHeap heap, Span span, Keeper keeper) {
    super(birth, address);
    this.heap = heap;
    this.span = span;
    this.keeper = keeper;
  }

  public Keeper keeper() {
    return keeper;
  }

  /** Paints the guards. From now on, damage to them is a fault. */
  public synchronized void seal() {
    if (phase == Phase.UNSEALED) {
      span.fill(low(), heap.guard(), GUARD);
      span.fill(address() + size(), heap.guard(), GUARD);
      phase = Phase.SEALED;
    }
  }

  /** Fills the first bytes of a block that no other thread knows of yet. */
  public void fill(long length, byte value) {
    span.fill(address(), length, value);
  }

  /** Copies as much as fits into a block that no other thread knows of yet. */
  public synchronized void copyTo(GuardedBlock target) {
    if (isLive()) {
      target.span.copyFrom(span, address(), target.address(), Math.min(size(), target.size()));
    }
  }

  /** Returns null once the block is freed. */
  public synchronized @Nullable ByteBuffer view() {
    return isLive() ? span.view(address(), (int) size()) : null;
  }

  @Override
  public void evict() {
    heap.evict(this, null);
  }

  @Override
  protected boolean canBeDamaged() {
    return phase != Phase.GONE;
  }

  @Override
  protected void checkForDamage() {
    heap.check(this, null);
  }

  @Override
  public int heapShare() {
    return keeper.isShortLived() || origin().test() != null ? SHARE_WITH_OWNER : 1;
  }

  /** The first address of the front guard. */
  public long low() {
    return address() - heap.guard();
  }

  /** The address after the rear guard, or after what is left of a block that was shrunk. */
  public long high() {
    return Math.min(address() + size() + heap.guard(), span.start() + span.length());
  }

  long bytesHeld() {
    return span.length();
  }

  /** Finds what has changed in the guards of a live block, or in the poison of a freed one. */
  synchronized List<Fault> inspect(@Nullable Sighting at) {
    List<Fault> faults = List.of();
    long end = address() + size();
    if (phase == Phase.SEALED) {
      faults = with(faults, Kind.OVERFLOW, end, high(), GUARD, at);
      faults = with(faults, Kind.UNDERFLOW, low(), address(), GUARD, at);
    } else if (phase == Phase.POISONED) {
      faults = with(faults, Kind.USE_AFTER_FREE, low(), high(), POISON, at);
    }
    return faults;
  }

  /** Covers the block and its guards with poison. */
  synchronized void poison() {
    overrun = isOverrun();
    span.fill(low(), high() - low(), POISON);
    phase = Phase.POISONED;
  }

  synchronized boolean isOverrun() {
    return overrun || (phase == Phase.SEALED && span.get(high() - 1) != GUARD);
  }

  /** Given that the block below is overrun, notes whether that reached this one. */
  synchronized boolean markSpilledInto(boolean entering) {
    if (phase == Phase.SEALED || phase == Phase.POISONED) {
      spilledInto |= entering || span.get(low()) != (phase == Phase.SEALED ? GUARD : POISON);
    }
    return spilledInto;
  }

  /** Returns the fault, with no stack, if the addresses are not all in a live block's bounds. */
  @Nullable Fault judgeAccess(long from, long to, Cause cause) {
    long end = address() + size();
    if (isLive() && from >= address() && to <= end) {
      return null;
    }
    if (to >= high()) {
      synchronized (this) {
        overrun = true;
      }
    }
    Kind kind = Kind.USE_AFTER_FREE;
    long first = from;
    long last = to;
    if (isLive() && from < address()) {
      kind = Kind.UNDERFLOW;
      last = Math.min(to, address());
    } else if (isLive()) {
      kind = Kind.OVERFLOW;
      first = Math.max(from, end);
    }
    return new Fault(kind, cause, this, null, new Evidence.Access(first - address(), last - first));
  }

  /**
   * Gives back all but the first bytes, which are poisoned. Returns false if nothing could be kept.
   * The block must be out of the index.
   */
  synchronized boolean shrink(long keep) {
    boolean damaged = isOverrun() || spilledInto;
    phase = Phase.GONE;
    if (!damaged && span.shrinkOrFree(address() - span.start() + keep)) {
      span.fill(low(), high() - low(), POISON);
      phase = Phase.POISONED;
    }
    return phase == Phase.POISONED;
  }

  synchronized boolean isPoisoned() {
    return phase == Phase.POISONED;
  }

  /** Claims a poisoned block for eviction. Returns false if another thread has. */
  synchronized boolean retire() {
    boolean mine = phase == Phase.POISONED;
    if (mine) {
      phase = Phase.GONE;
    }
    return mine;
  }

  /** An overrun has damaged malloc's own records, so freeing its memory could crash the JVM. */
  synchronized void freeSpan() {
    if (!overrun && !spilledInto) {
      span.free();
    }
  }

  private List<Fault> with(
      List<Fault> faults, Kind kind, long from, long to, byte pattern, @Nullable Sighting at) {
    if (span.isFilled(from, to - from, pattern)) {
      return faults;
    }
    Evidence damage =
        DamageSurvey.of(
            offset -> span.get(address() + offset),
            new DamageSurvey.Range(from - address(), to - address()),
            new DamageSurvey.Range(low() - address(), high() - address()),
            pattern);
    List<Fault> more = new ArrayList<>(faults);
    more.add(new Fault(kind, Cause.DAMAGE, this, at, damage));
    return more;
  }
}
