package dev.memwake.internal.ledger;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import org.jspecify.annotations.Nullable;

/** Notices when the object through which a block would be released has been collected. */
final class Owners {
  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

  /** Phantom, not weak, since an owner's finalizer may still release the block. */
  static final class Watch extends PhantomReference<Object> {
    private final Entry entry;

    private Watch(Object owner, Entry entry, ReferenceQueue<Object> queue) {
      super(owner, queue);
      this.entry = entry;
    }

    boolean isCollected() {
      return refersTo(null);
    }
  }

  Watch watch(Object owner, Entry entry) {
    return new Watch(owner, entry, collected);
  }

  @Nullable Entry nextOrphan() {
    return collected.poll() instanceof Watch watch ? watch.entry : null;
  }
}
