package dev.memwake.internal.ledger;

import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import dev.memwake.internal.hot.Heat;
import dev.memwake.internal.stack.Stack;
import java.lang.ref.Reference;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The ledger's record of one block: memory, a buffer, a handle or an object. A source may extend it
 * with what it needs, but must hold no strong reference to the block's owner.
 *
 * <p>Its origin's monitor guards its changes of state. Those fields are not volatile, since each
 * fence would cost a hot block as much as a lock. So a reader without that monitor may see a change
 * late.
 */
public class Entry {
  /** The size of a handle or an object whose native memory cannot be measured. */
  public static final long UNKNOWN_SIZE = Long.MIN_VALUE;

  /** A larger block may come straight from the kernel, and a program may never touch most of it. */
  public static final long LARGE = 128 * 1024;

  /** The bytes at one end of a block that get a pattern, where its middle gets none. */
  public static final int FILLED_END = 256;

  /** From this size on, filling and checking a whole block costs more than all else in its life. */
  private static final long COSTLY_TO_FILL = 8 * 1024;

  /** Memory that has waited in a quarantine has left the caches, and is slow to read. */
  private static final long COSTLY_TO_CHECK = 1024;

  private final long id;
  private final long size;
  private final long address;
  private final float weight;
  private final Reference<Thread> thread;
  private final String threadName;
  private final boolean resized;

  Origin origin;
  @Nullable Trace released;
  Owners.@Nullable Watch watch;

  /** Whether its origin's totals include it. After the ledger is frozen, that no longer changes. */
  boolean counted;

  private volatile boolean abandoned;

  /** By its origin's clock, or zero. A race on it loses one of many uses. */
  private int lastUsedAtTick;

  /** The finding that this block counts in, for each kind of fault that it has had. */
  @Nullable Map<Kind, Finding> findings;

  // The origin's list of live entries.
  @Nullable Entry older;
  @Nullable Entry newer;

  /** Whether it is a hot origin's and has had no event yet. */
  boolean young;

  /** By {@link System#nanoTime}, or zero if its event was written at its birth. */
  long bornAt;

  /** Runs when it is released. */
  private @Nullable Runnable alarm;

  /** The address is zero for a block that has none. */
  public Entry(Birth birth, long address) {
    this.id = birth.id();
    this.size = birth.size();
    this.address = address;
    this.weight = birth.weight();
    this.thread = birth.thread();
    this.threadName = birth.threadName();
    this.resized = birth.resized();
    this.origin = birth.origin();
  }

  /** Rises with each birth, so it also serves as a checkpoint. */
  public final long id() {
    return id;
  }

  public final long size() {
    return size;
  }

  public final long address() {
    return address;
  }

  /** The first address that belongs to it. */
  public long low() {
    return address;
  }

  /** The address after the last that belongs to it. */
  public long high() {
    return address + Math.max(1, size);
  }

  /** The number of blocks that this one stands for. */
  public final float weight() {
    return weight;
  }

  /** Whether it took the place of an earlier entry for the same block, with another size. */
  public final boolean isResized() {
    return resized;
  }

  public final Origin origin() {
    return origin;
  }

  /** Whether it was born at a hot line, and so goes without some stacks and some poison. */
  public boolean isHot() {
    return origin.stack().isHot();
  }

  /** Whether only a library's line is known of it, through which several sites may allocate. */
  public final boolean lacksSite() {
    Heat heat = origin.heat();
    return heat != null && heat.isInLibrary() && !origin.stack().wasWalked() && handled() == null;
  }

  /** How many nanoseconds late its Allocate event would be now. */
  public final long delayOfBirth() {
    return bornAt == 0 ? delay() : System.nanoTime() - bornAt;
  }

  public final boolean isCheckedAtItsEndsOnly() {
    return size >= COSTLY_TO_CHECK && isHot();
  }

  public final boolean isFilledAtItsEndsOnly() {
    return size >= COSTLY_TO_FILL && isHot();
  }

  public final Trace allocated() {
    return new Trace(threadName, origin.stack());
  }

  final String threadName() {
    return threadName;
  }

  /** The thread that allocated it, unless that has been collected. */
  public final @Nullable Thread thread() {
    return thread.get();
  }

  public final boolean isFromThisThread() {
    return thread() == Thread.currentThread();
  }

  /** The stack that has its site. */
  public final Stack siteStack() {
    Trace handled = handled();
    return handled == null ? origin.stack() : handled.stack();
  }

  /** A reference to the object through which it is released, if it is live and has one. */
  public final @Nullable Reference<Object> owner() {
    Owners.Watch known = watch;
    return known == null ? null : known.reference();
  }

  public final boolean isOwnerCollected() {
    Reference<Object> owner = owner();
    return owner != null && owner.refersTo(null);
  }

  /** Notes that the program has read, written or called it. */
  public final void noteUse() {
    int now = origin.stats().ticks();
    if (lastUsedAtTick != now) {
      lastUsedAtTick = now;
    }
  }

  /** Whether it was used since the last tick, or up to so many ticks before that. */
  public final boolean wasUsedWithin(int ticks) {
    return lastUsedAtTick > 0 && origin.stats().ticks() - lastUsedAtTick <= ticks;
  }

  /** Whether a finding has it as a leak. It leaves its origin for that a moment later. */
  public final boolean isReportedAsLeak() {
    Map<Kind, Finding> known = findings;
    return known != null && known.containsKey(Kind.LEAK);
  }

  public final boolean isCounted() {
    return counted;
  }

  /** Whether it turned out, during the exit, that the program had dropped it. */
  public final boolean isAbandoned() {
    return abandoned;
  }

  public final @Nullable Trace released() {
    return released;
  }

  public final boolean isLive() {
    return released == null;
  }

  /** What happened to the block in its life, one step a line, if its source keeps that. */
  public @Nullable String history() {
    return null;
  }

  /** The same for blocks whose histories have the same steps at the same lines. */
  public int historyId() {
    return 0;
  }

  /** The last of the program's own code that handled it, if none was there at its allocation. */
  public @Nullable Trace handled() {
    return null;
  }

  /** Its one action for the moment of its release, made on first use. Null once it is released. */
  public final @Nullable Runnable alarm(Supplier<Runnable> maker) {
    Origin guard = origin;
    synchronized (guard) {
      if (alarm == null && isLive()) {
        alarm = maker.get();
      }
      return alarm;
    }
  }

  /** Whether a use after its release may crash the JVM, since its pages go back to the system. */
  public boolean mayBecomeInaccessible() {
    return size > LARGE && address != 0 && origin.blockType().isRawMemory();
  }

  /** Whether it has guards or poison now, or soon will. It must take no lock, and may be stale. */
  public boolean canBeDamaged() {
    return false;
  }

  /** Reports any damage to its guards or its poison to the ledger. */
  public void checkForDamage() {}

  /** Whether its own cleaner releases it if the program does not. */
  public boolean hasCleaner() {
    return false;
  }

  /** Whether it is gone once its owner is collected, with no release that a hook would see. */
  protected boolean endsWithOwner() {
    return false;
  }

  /** Whether its source can tell that it waits for reuse. */
  public boolean isSpare() {
    return false;
  }

  /** Whether C may have freed it. */
  public boolean mayBeReleasedUnseen() {
    return false;
  }

  /** A number for the call of C that made it, or zero if Java code asked for the block. */
  public long nativeCall() {
    return 0;
  }

  /** Whether C made it for itself, so that Java need never have had its address. */
  public final boolean isBornInC() {
    return nativeCall() != 0;
  }

  /** How many nanoseconds ago its latest step really was, if its source hears of steps late. */
  public long delay() {
    return 0;
  }

  /** Who holds it, given what a search of the Java heap found. Its source may know better. */
  public @Nullable HeldBy heldBy(@Nullable HeldBy found) {
    return found;
  }

  final void markReleased(Trace at) {
    released = at;
    watch = null;
    if (alarm != null) {
      alarm.run();
      alarm = null;
    }
  }

  final void abandon() {
    abandoned = true;
  }

  final Birth rebirth(long newId, long newSize, float newWeight) {
    return new Birth(newId, origin, thread, threadName, newSize, newWeight, true);
  }

  public final double weightedBytes() {
    return size == UNKNOWN_SIZE ? 0 : (double) weight * size;
  }
}
