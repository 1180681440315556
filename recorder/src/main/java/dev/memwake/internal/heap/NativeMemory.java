package dev.memwake.internal.heap;

import org.jspecify.annotations.Nullable;

/** Where spans come from. */
public interface NativeMemory {
  /** Returns null if the system has no such memory. */
  @Nullable Span allocate(long length);

  /** The way to native memory that this JDK gives a library without a warning. */
  static NativeMemory forLibrary() {
    if (Runtime.version().feature() < 22) {
      return UnsafeSpan::allocate;
    }
    try {
      // By name, since it is compiled for a newer JDK than this class.
      return Class.forName(NativeMemory.class.getPackageName() + ".SegmentMemory")
          .asSubclass(NativeMemory.class)
          .getDeclaredConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("memwake.jar is incomplete", e);
    }
  }
}
