package dev.memwake.internal.ledger;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** Notices when the object through which a block would be released has been collected. */
final class Owners {
  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

  sealed interface Watch {
    Entry entry();

    @SuppressWarnings("unchecked") // Both kinds are references to any object.
    default Reference<Object> reference() {
      return (Reference<Object>) this;
    }
  }

  /** For a block that may be a leak, which its owner's finalizer could still release. */
  private static final class UntilFinalized extends PhantomReference<Object> implements Watch {
    private final Entry entry;

    UntilFinalized(Object owner, Entry entry, ReferenceQueue<Object> queue) {
      super(owner, queue);
      this.entry = entry;
    }

    @Override
    public Entry entry() {
      return entry;
    }
  }

  /**
   * For a block that the GC frees. If ZGC happens to reach a phantom reference from a finalizable
   * object first, the referent outlives that cycle and its cleaner does not run. That can recur
   * cycle after cycle. A weak reference is cleared all the same.
   */
  private static final class UntilUnreachable extends WeakReference<Object> implements Watch {
    private final Entry entry;

    UntilUnreachable(Object owner, Entry entry, ReferenceQueue<Object> queue) {
      super(owner, queue);
      this.entry = entry;
    }

    @Override
    public Entry entry() {
      return entry;
    }
  }

  Watch watch(Object owner, Entry entry) {
    return entry.origin.ownership() == Ownership.GC
        ? new UntilUnreachable(owner, entry, collected)
        : new UntilFinalized(owner, entry, collected);
  }

  @Nullable Entry nextOrphan() {
    return collected.poll() instanceof Watch watch ? watch.entry() : null;
  }
}
