package dev.memwake.internal.heap;

import static dev.memwake.internal.heap.UnsafeAccess.unchecked;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/**
 * Native memory through the foreign API. It calls {@code malloc} where the user has enabled native
 * access. Elsewhere that would print a warning, so each span gets a shared arena.
 */
@NullMarked
@SuppressWarnings("restricted")
final class SegmentMemory implements NativeMemory {
  private static final class Libc {
    static final MethodHandle MALLOC = find("malloc", FunctionDescriptor.of(ADDRESS, JAVA_LONG));
    static final MethodHandle FREE = find("free", FunctionDescriptor.ofVoid(ADDRESS));

    private static MethodHandle find(String name, FunctionDescriptor type) {
      Linker linker = Linker.nativeLinker();
      return linker.downcallHandle(linker.defaultLookup().find(name).orElseThrow(), type);
    }
  }

  private final NativeMemory arenas = new SpareArenas();

  @Override
  public @Nullable Span allocate(long length) {
    return getClass().getModule().isNativeAccessEnabled()
        ? fromMalloc(length)
        : arenas.allocate(length);
  }

  private static @Nullable Span fromMalloc(long length) {
    try {
      MemorySegment start = (MemorySegment) Libc.MALLOC.invokeExact(length);
      return start.address() == 0
          ? null
          : new SegmentSpan(start.reinterpret(length), () -> free(start));
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private static void free(MemorySegment start) {
    try {
      Libc.FREE.invokeExact(start);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }
}
