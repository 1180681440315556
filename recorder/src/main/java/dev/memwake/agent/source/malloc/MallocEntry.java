package dev.memwake.agent.source.malloc;

import dev.memwake.format.HeldBy;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Entry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A block from {@code malloc}. It is taken to be harmless until {@link Leftovers} shows otherwise.
 */
final class MallocEntry extends Entry {
  final Allocation allocation;
  private final Pause firstPause;

  volatile boolean lost;
  volatile boolean setUp = true;

  /** The library whose static data leads to it. */
  volatile @Nullable String library;

  MallocEntry(Birth birth, Allocation allocation, Pause firstPause) {
    super(birth, allocation.address);
    this.allocation = allocation;
    this.firstPause = firstPause;
  }

  @Override
  public long delay() {
    return System.nanoTime() - (isLive() ? allocation.birth : allocation.death);
  }

  @Override
  public boolean mayBeHeldByC() {
    return !lost;
  }

  @Override
  public boolean isSetUp() {
    return setUp;
  }

  @Override
  public boolean mayBeReleasedUnseen() {
    return allocation.stack.mayBeFreedByJava()
        || allocation.stack.mayHaveEndedInAPause()
        || firstPause.mayHideFreeOf(allocation);
  }

  @Override
  public @Nullable HeldBy heldBy(@Nullable HeldBy found) {
    String holder = library;
    return holder == null ? found : new HeldBy(List.of("the static data of " + holder));
  }
}
