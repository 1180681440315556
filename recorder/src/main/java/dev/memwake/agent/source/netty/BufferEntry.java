package dev.memwake.agent.source.netty;

import dev.memwake.agent.hooks.History;
import dev.memwake.format.Frames;
import dev.memwake.internal.heap.MemoryBlock;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Trace;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A buffer in the ledger, with its history. */
final class BufferEntry extends MemoryBlock {
  /** Composites can be put in each other, and in a ring if they are taken out again. */
  private static final int MOST_NESTING = 4;

  private final History operations;
  private final boolean listed;

  /** The address of its memory once that is in the quarantine. A live buffer has none. */
  private long quarantinedAt;

  /** The composite that it was last put in. An unmatched retain of that one leaks this one. */
  private volatile @Nullable BufferEntry composite;

  /**
   * A composite's operations are part of the history of each buffer in it, which may need them all.
   */
  private volatile boolean hasColdPart;

  /**
   * Only while it is in the quarantine, and a test's. Weak, since a finding must not keep Netty's
   * loader.
   */
  volatile @Nullable Reference<PoisonedBuffer> poisoned;

  /**
   * @param listed false for a buffer that has no memory to leak. It is never admitted, and the
   *     ledger hears of it only if it is misused.
   */
  BufferEntry(Birth birth, boolean listed) {
    super(birth, 0);
    this.operations = new History();
    this.listed = listed;
  }

  /** The same buffer at another size. */
  BufferEntry(Birth birth, BufferEntry before) {
    super(birth, 0);
    this.operations = before.operations;
    this.listed = before.listed;
    this.composite = before.composite;
  }

  void quarantineAt(long address) {
    quarantinedAt = address;
  }

  @Override
  public long low() {
    return quarantinedAt;
  }

  @Override
  public long high() {
    return quarantinedAt + Math.max(1, size());
  }

  @Override
  public boolean hasCleaner() {
    return false;
  }

  History operations() {
    return operations;
  }

  boolean isListed() {
    return listed;
  }

  void join(BufferEntry composite) {
    this.composite = composite;
    if (!isHot()) {
      composite.hasColdPart = true;
    }
  }

  @Override
  public boolean isHot() {
    return super.isHot() && !hasColdPart;
  }

  @Override
  public boolean canBeDamaged() {
    return poisoned != null;
  }

  @Override
  public void checkForDamage() {
    Reference<PoisonedBuffer> known = poisoned;
    PoisonedBuffer buffer = known == null ? null : known.get();
    if (buffer != null) {
      buffer.check();
    }
  }

  @Override
  public @Nullable String history() {
    String taken = History.describe(histories(), NettyFrames::placeOf);
    if (!isHot()) {
      return taken;
    }
    return taken == null ? Frames.NOT_TAKEN : taken + "\n" + Frames.NOT_TAKEN;
  }

  @Override
  public int historyId() {
    return History.idOf(histories());
  }

  @Override
  public @Nullable Trace handled() {
    return origin().stack().traits().own() ? null : History.lastHandled(histories());
  }

  private List<History> histories() {
    List<History> histories = new ArrayList<>();
    BufferEntry next = this;
    while (next != null
        && histories.size() < MOST_NESTING
        && !histories.contains(next.operations)) {
      histories.add(next.operations);
      next = next.composite;
    }
    return histories;
  }
}
