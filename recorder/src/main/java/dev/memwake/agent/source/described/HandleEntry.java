package dev.memwake.agent.source.described;

import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fate;
import dev.memwake.internal.ledger.Ownership;
import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The ledger's entry for a described handle. */
final class HandleEntry extends Entry {
  /** A description may tie handles in a ring. */
  private static final int MOST_GENERATIONS = 8;

  final Description description;

  /** The calls of a release method under way, on all threads. Any call is legal until they end. */
  final AtomicInteger closing = new AtomicInteger();

  /** The id of the thread that released it. Names repeat, and a reference would keep the thread. */
  volatile long closingThread;

  /** It is surely released, and not just given up, collected or perhaps released. */
  volatile boolean zombie;

  /** The handle that it must not outlive. */
  volatile @Nullable HandleEntry parent;

  /** Its release began after its parent's, and has not yet read the native field to free it. */
  volatile boolean skipsFree;

  /** Whether a call on it has been reported since its release. */
  volatile boolean reported;

  /** Its key in {@link Copies}. */
  volatile long copyKey;

  /** A copy was released in its place. The object itself may still be in use, and is no zombie. */
  volatile boolean releasedAsCopy;

  /** The live handles that its release ends too. */
  volatile Set<HandleEntry> children = Set.of();

  private final int identity;
  private final Site site;
  private final BooleanSupplier hasReleaseHook;
  private final AtomicInteger retainers = new AtomicInteger();
  private volatile boolean used;
  private boolean untied;

  // Set before another thread knows of it.
  private @Nullable Set<HandleEntry> siblings;
  private @Nullable HandleEntry owningHandle;
  private @Nullable HandleEntry retained;

  /** Weak, since that is cleared before either finalizer runs, and they run in any order. */
  private @Nullable WeakReference<Object> owningObject;

  /** What the handles from one line have in common. */
  static final class Site {
    /** A line with more live handles than this is filling no cache or pool. */
    private static final int LARGEST_CACHE = 256;

    private final AtomicInteger live = new AtomicInteger();
    private volatile boolean reuses;

    boolean fillsACache() {
      return reuses && live.get() <= LARGEST_CACHE;
    }
  }

  HandleEntry(
      Birth birth,
      Object object,
      Description description,
      Site site,
      BooleanSupplier hasReleaseHook) {
    super(birth, 0);
    this.identity = System.identityHashCode(object);
    this.hasReleaseHook = hasReleaseHook;
    this.description = description;
    this.site = site;
    site.live.incrementAndGet();
  }

  /** As {@code Object.toString} would name it. */
  String instance() {
    return origin().blockType().className() + "@" + Integer.toHexString(identity);
  }

  /** The nearest of its parent, that one's parent and so on that is a zombie. */
  @Nullable HandleEntry closedAncestor() {
    HandleEntry ancestor = parent;
    for (int up = 0; ancestor != null && up < MOST_GENERATIONS; up++) {
      if (ancestor.zombie) {
        return ancestor;
      }
      ancestor = ancestor.parent;
    }
    return null;
  }

  /** The zombie that makes a use of this handle a fault: itself, or else an ancestor. */
  @Nullable HandleEntry zombieBehind() {
    if (zombie) {
      return this;
    }
    return isLive() ? closedAncestor() : null;
  }

  void belongTo(Object owner, @Nullable HandleEntry entry) {
    owningObject = new WeakReference<>(owner);
    owningHandle = entry;
  }

  /** Joins those that are closed with one owner, which has no entry if it is not tracked. */
  void join(Set<HandleEntry> family, @Nullable HandleEntry head) {
    siblings = family;
    owningHandle = head;
    family.add(this);
    if (head != null) {
      head.children = family;
    }
  }

  /**
   * Whether a finalizer can have released it only because its owner is lost, which is the finding.
   */
  boolean isLostWithOwner() {
    if (owningHandle != null && !owningHandle.isLive()) {
      return siblings != null || owningHandle.isLost();
    }
    return siblings != null || (owningObject != null && owningObject.refersTo(null));
  }

  void retain(HandleEntry other) {
    retained = other;
    other.retainers.incrementAndGet();
  }

  /** Lets go of the handles that it is tied to, at the end of its life. */
  synchronized void untie() {
    if (untied) {
      return;
    }
    untied = true;
    site.live.decrementAndGet();
    if (siblings != null) {
      siblings.remove(this);
    }
    if (retained != null) {
      retained.retainers.decrementAndGet();
    }
  }

  void noteDescribedUse() {
    if (used) {
      site.reuses = true;
    }
    used = true;
  }

  @Override
  public boolean isSpare() {
    return site.fillsACache();
  }

  @Override
  public boolean hasCleaner() {
    return description.hasCleaner;
  }

  /** What is not the program's may never be released, and would fill the ledger. */
  @Override
  protected boolean endsWithOwner() {
    Ownership ownership = origin().ownership();
    return !ownership.needsRelease() || (description.hasCleaner && ownership == Ownership.PROGRAM);
  }

  /**
   * It may if no release is hooked. And one bug is one finding: that of the lost owner, or of the
   * handle that retains this one.
   */
  @Override
  public boolean mayBeReleasedUnseen() {
    return !hasReleaseHook.getAsBoolean()
        || retainers.get() > 0
        || (owningHandle != null && owningHandle.isLost());
  }

  private boolean isLost() {
    return isOwnerCollected() || isAbandoned() || origin().fate() == Fate.REPORTED_LEAK;
  }
}
