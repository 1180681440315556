package dev.memwake.internal.ledger;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The ledger's record of one block: memory, a buffer, a handle or an object. A source may extend it
 * with what it needs, but must hold no strong reference to the block's owner.
 *
 * <p>An entry's monitor guards its changes of state, and is taken before its origin's.
 */
public class Entry {
  /** The size of a handle or an object whose native memory cannot be measured. */
  public static final long UNKNOWN_SIZE = Long.MIN_VALUE;

  private final long id;
  private final long size;
  private final long address;
  private final float weight;
  private final String thread;
  private final boolean resized;

  volatile Origin origin;
  volatile @Nullable Sighting released;
  Owners.@Nullable Watch watch;
  private boolean inDoubt;

  /** The finding that this block counts in, for each kind of fault that it has had. */
  @Nullable Map<Kind, Finding> findings;

  // The origin's list of live entries, guarded by the origin.
  @Nullable Entry older;
  @Nullable Entry newer;

  /** The address is zero for a block that has none. */
  public Entry(Birth birth, long address) {
    this.id = birth.id();
    this.size = birth.size();
    this.address = address;
    this.weight = birth.weight();
    this.thread = birth.thread();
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

  public final Sighting allocated() {
    return new Sighting(thread, origin.stack());
  }

  public final @Nullable Sighting released() {
    return released;
  }

  public final boolean isLive() {
    return released == null;
  }

  /** What happened to the block in its life, one step a line, if its source keeps that. */
  public @Nullable String history() {
    return null;
  }

  /** Whether it has guards or poison now, or soon will. It must take no lock, and may be stale. */
  protected boolean canBeDamaged() {
    return false;
  }

  /** Reports any damage to its guards or its poison to the ledger. */
  protected void checkForDamage() {}

  /** Whether it is gone once its owner is collected, as when a library's cleaner releases it. */
  protected boolean endsWithOwner() {
    return false;
  }

  /** Whether it looks kept for reuse, so that it is no leak if its owner is reachable at exit. */
  protected boolean isSpare() {
    return false;
  }

  /** Whether it looks kept for reuse, and no collection so far has found its owner unreachable. */
  public final boolean isKeptForReuse() {
    Owners.Watch owner = watch;
    return isSpare() && owner != null && !owner.isCollected();
  }

  /** Notes that the recorder failed during its birth or release, so that it may only seem live. */
  public final void doubt() {
    inDoubt = true;
  }

  final boolean isInDoubt() {
    return inDoubt;
  }

  final String thread() {
    return thread;
  }

  final double weightedBytes() {
    return size == UNKNOWN_SIZE ? 0 : (double) weight * size;
  }
}
