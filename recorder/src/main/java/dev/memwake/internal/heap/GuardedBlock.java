package dev.memwake.internal.heap;

import static dev.memwake.format.Fills.GUARD;
import static dev.memwake.format.Fills.POISON;

import dev.memwake.format.Cause;
import dev.memwake.format.Kind;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Evidence;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Quarantine;
import dev.memwake.internal.ledger.Trace;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Native memory between two guards. Nothing is stored in the memory itself, so no overrun can harm
 * the bookkeeping.
 *
 * <p>A check holds its monitor, and so does whoever gives the memory back. The thread that paints
 * or poisons it takes no lock: it changes the phase first, and a check believes damage only if the
 * phase is still the same.
 */
public final class GuardedBlock extends MemoryBlock implements Quarantine.Evictable {

  /** An allocator or a test's scope takes about a kilobyte. */
  private static final int SHARE_WITH_OWNER = 8;

  private final GuardedHeap heap;
  private final Span span;
  private final Allocator allocator;
  private Phase phase = Phase.UNSEALED;

  /** An overflow ran right through the rear guard. */
  private boolean overrun;

  /** An overflow of the block below ran into this one. */
  private boolean spilledInto;

  private @Nullable SparsePoison sparsePoison;
  private boolean watched;
  private boolean knownDamaged;

  /** The bytes that were copied in all the reallocations that led to this block. */
  long copiedBefore;

  private enum Phase {
    /**
     * The patterns are being painted, or wait for the JDK's own zeroing, which may run over them.
     */
    UNSEALED,
    SEALED,
    POISONED,
    /** Released, and inaccessible in place of poison. */
    REVOKED,
    GONE
  }

  GuardedBlock(Birth birth, long address, GuardedHeap heap, Span span, Allocator allocator) {
    super(birth, address);
    this.heap = heap;
    this.span = span;
    this.allocator = allocator;
  }

  public Allocator allocator() {
    return allocator;
  }

  /** Paints the guards. From now on, damage to them is a fault. */
  public void seal() {
    if (phase == Phase.UNSEALED) {
      span.fill(low(), heap.guard(), GUARD);
      span.fill(address() + size(), guardEnd() - address() - size(), GUARD);
      enter(Phase.SEALED);
      heap.watched().notePatterns(low(), address());
      heap.watched().notePatterns(address() + size(), guardEnd());
      if (span instanceof GuardPages.Pages pages) {
        pages.revokeFrom(pages.fence);
        watch();
      }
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
  public boolean canBeDamaged() {
    return phase != Phase.GONE;
  }

  @Override
  public void checkForDamage() {
    heap.check(this, null);
  }

  @Override
  public boolean mayBecomeInaccessible() {
    return isPaged() || size() > LARGE;
  }

  @Override
  public int heapShare() {
    return allocator.isShortLived() || origin().test() != null ? SHARE_WITH_OWNER : 1;
  }

  /** Gives the 8-byte word at every fourth address of a live block to the reader. */
  public synchronized void readWords(LongConsumer reader) {
    if (phase == Phase.SEALED) {
      for (long at = address(); at + Long.BYTES <= address() + size(); at += Integer.BYTES) {
        reader.accept(span.getLong(at));
      }
    }
  }

  /** Notes that a bad write has been reported, and has spoilt its patterns. */
  public synchronized void noteBadWrite() {
    knownDamaged = true;
    watch();
  }

  /** Has every access to it looked up, since its bytes cannot tell a bad one. */
  private synchronized void watch() {
    if (!watched && phase != Phase.GONE) {
      watched = true;
      heap.watched().count(low(), high(), 1);
    }
  }

  /** The first address of the front guard. */
  @Override
  public long low() {
    return address() - heap.guard();
  }

  /** The address after the rear guard or page, or after what is left of a block that was shrunk. */
  @Override
  public long high() {
    long end = span.start() + span.length();
    return isPaged() ? end : Math.min(address() + size() + heap.guard(), end);
  }

  long bytesHeld() {
    return span.length();
  }

  /** Finds what has changed in the guards of a live block, or in the poison of a freed one. */
  synchronized List<Fault> inspect(@Nullable Trace at) {
    Phase seen = phase;
    VarHandle.acquireFence();
    List<Fault> faults = damageIn(seen, at);
    VarHandle.acquireFence();
    if (phase != seen) {
      return List.of();
    }
    knownDamaged |= !faults.isEmpty();
    return faults;
  }

  private List<Fault> damageIn(Phase seen, @Nullable Trace at) {
    List<Fault> faults = List.of();
    long end = address() + size();
    if (seen == Phase.SEALED) {
      faults = with(faults, Kind.OVERFLOW, end, guardEnd(), GUARD, at);
      faults = with(faults, Kind.UNDERFLOW, low(), address(), GUARD, at);
    } else if (seen == Phase.POISONED && sparsePoison != null) {
      List<Fault> found = new ArrayList<>(0);
      sparsePoison.check(
          low(),
          high(),
          (from, to, pattern) -> {
            if (found.isEmpty()) {
              found.addAll(with(List.of(), Kind.USE_AFTER_FREE, from, to, pattern, at));
            }
          });
      faults = found;
    } else if (seen == Phase.POISONED) {
      faults = with(faults, Kind.USE_AFTER_FREE, low(), high(), POISON, at);
    }
    return faults;
  }

  synchronized List<Fault> inspectIfSound() {
    return phase == Phase.SEALED && !knownDamaged ? inspect(null) : List.of();
  }

  /** Makes a block with pages inaccessible, and returns where it is to wait. Null for any other. */
  @Nullable Quarantine revoke() {
    if (!(span instanceof GuardPages.Pages pages)) {
      return null;
    }
    synchronized (this) {
      phase = Phase.REVOKED;
      pages.revokeFrom(span.start());
    }
    return pages.quarantine();
  }

  /** Poisons a released block unless it is damaged. Returns whether it did. */
  boolean poisonIfSound(boolean thorough) {
    long end = address() + size();
    boolean sound =
        phase != Phase.SEALED
            || (span.isFilled(end, guardEnd() - end, GUARD)
                && span.isFilled(low(), heap.guard(), GUARD));
    if (sound) {
      poison(thorough);
    }
    return sound;
  }

  /** Covers the block and its guards with poison: a large one's middle only if {@code thorough}. */
  void poison(boolean thorough) {
    if (isOverrun()) {
      overrun = true;
    }
    enter(Phase.UNSEALED);
    if (size() <= LARGE && !isFilledAtItsEndsOnly()) {
      fillWithPoison();
    } else {
      sparsePoison = new SparsePoison(span, low(), address(), address() + size(), high(), thorough);
      watch();
    }
    enter(Phase.POISONED);
  }

  /**
   * Lets the system resize its memory for the block that is born, which takes its place. Returns
   * null, and changes nothing, if it is damaged or the system refuses. It must be out of the index.
   */
  synchronized @Nullable GuardedBlock resize(Birth birth) {
    long front = address() - span.start();
    boolean sound = phase == Phase.SEALED && !watched && !spilledInto && inspect(null).isEmpty();
    Span resized = sound ? span.resize(front + birth.size() + heap.guard() + Long.BYTES) : null;
    if (resized == null) {
      return null;
    }
    end();
    return new GuardedBlock(birth, resized.start() + front, heap, resized, allocator);
  }

  boolean isOverrun() {
    return !isPaged() && (overrun || (phase == Phase.SEALED && span.get(high() - 1) != GUARD));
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
    if (to >= high() && !isPaged()) {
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
    end();
    if (!damaged && span.shrinkOrFree(address() - span.start() + keep)) {
      fillWithPoison();
      phase = Phase.POISONED;
    }
    return phase == Phase.POISONED;
  }

  synchronized boolean isQuarantined() {
    return phase == Phase.POISONED || phase == Phase.REVOKED;
  }

  /** Claims a quarantined block for eviction, if it is quick to see that it is not damaged. */
  synchronized boolean retireIfSound() {
    boolean sound;
    if (phase == Phase.POISONED && isCheckedAtItsEndsOnly()) {
      int end = FILLED_END + heap.guard();
      sound = span.isFilled(low(), end, POISON) && span.isFilled(high() - end, end, POISON);
    } else {
      sound = phase == Phase.POISONED && damageIn(phase, null).isEmpty();
    }
    if (sound) {
      end();
    }
    return sound;
  }

  /** Claims a quarantined block for eviction. Returns false if another thread has. */
  synchronized boolean retire() {
    boolean mine = isQuarantined();
    if (mine) {
      end();
    }
    return mine;
  }

  /** An overrun has damaged malloc's own records, so freeing its memory could crash the JVM. */
  void freeSpan() {
    if (!overrun && !spilledInto) {
      span.free();
    }
  }

  boolean isPaged() {
    return span instanceof GuardPages.Pages;
  }

  /** Before a page, the rear guard is the slack that alignment leaves. */
  private long guardEnd() {
    return span instanceof GuardPages.Pages pages ? pages.fence : high();
  }

  private void fillWithPoison() {
    span.fill(low(), high() - low(), POISON);
    heap.watched().notePatterns(low(), high());
  }

  /** Keeps the change in order with the writes to the memory on both sides of it. */
  private void enter(Phase next) {
    VarHandle.releaseFence();
    phase = next;
    VarHandle.storeStoreFence();
  }

  private void end() {
    phase = Phase.GONE;
    if (watched) {
      watched = false;
      heap.watched().count(low(), high(), -1);
    }
  }

  private List<Fault> with(
      List<Fault> faults, Kind kind, long from, long to, byte pattern, @Nullable Trace at) {
    if (span.isFilled(from, to - from, pattern)) {
      return faults;
    }
    Evidence damage =
        heap.survey()
            .of(
                offset -> span.get(address() + offset),
                new DamageSurvey.Range(from - address(), to - address()),
                new DamageSurvey.Range(low() - address(), guardEnd() - address()),
                pattern);
    List<Fault> more = new ArrayList<>(faults);
    more.add(new Fault(kind, Cause.DAMAGE, this, at, damage));
    return more;
  }
}
