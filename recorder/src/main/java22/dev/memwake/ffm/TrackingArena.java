package dev.memwake.ffm;

import dev.memwake.MemoryError;
import dev.memwake.internal.Account;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.heap.GuardedBlock;
import dev.memwake.internal.ledger.Fault;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;

/**
 * An arena whose segments have guards, for memory that native code writes to. It keeps the whole
 * contract of the JDK's confined and shared arenas.
 *
 * <p>{@link #close()} throws a {@link MemoryError} if a guard is damaged. The memory then waits,
 * poisoned, in a quarantine, so a later write through a stale pointer is recorded too. An arena
 * that is never closed is recorded as a leak.
 *
 * <p>Like the downcalls that it checks, it needs {@code --enable-native-access}.
 */
@SuppressWarnings("MustBeClosedChecker") // Closing this arena closes the one inside.
public final class TrackingArena implements Arena {
  private final Account account = new Account("arena");

  /** Gives the segments their lifetime and confinement, but not their memory. */
  private final Arena lifetime;

  /** Filled by the cleanup actions, which run on the one thread whose close succeeds. */
  private final List<Fault> foundAtClose = new ArrayList<>();

  private TrackingArena(Arena lifetime) {
    this.lifetime = lifetime;
  }

  /** Returns an arena that behaves as {@link Arena#ofConfined()} does. */
  public static TrackingArena ofConfined() {
    return new TrackingArena(Arena.ofConfined());
  }

  /** Returns an arena that behaves as {@link Arena#ofShared()} does. */
  public static TrackingArena ofShared() {
    return new TrackingArena(Arena.ofShared());
  }

  @Override
  @SuppressWarnings("restricted")
  public MemorySegment allocate(long byteSize, long byteAlignment) {
    GuardedBlock block =
        account.allocate(byteSize, byteAlignment, (byte) 0, Recorder.get().callers().current());
    account.ledger().watch(block, lifetime.scope());
    try {
      return MemorySegment.ofAddress(block.address())
          .reinterpret(byteSize, lifetime, unused -> foundAtClose.addAll(account.free(block)));
    } catch (RuntimeException refused) {
      // The arena is closed, or is another thread's.
      account.free(block);
      throw refused;
    }
  }

  @Override
  public MemorySegment.Scope scope() {
    return lifetime.scope();
  }

  /**
   * Checks the guards of every segment now.
   *
   * @throws MemoryError if any is damaged
   */
  public void checkGuards() {
    account.raise(account.check());
  }

  /**
   * {@inheritDoc}
   *
   * @throws MemoryError if a guard is damaged. The arena is closed all the same.
   */
  @Override
  public void close() {
    try {
      lifetime.close();
    } finally {
      // Or the scope could be collected, and its last blocks called leaks, while it is closing.
      Reference.reachabilityFence(lifetime);
    }
    account.raise(foundAtClose);
  }
}
