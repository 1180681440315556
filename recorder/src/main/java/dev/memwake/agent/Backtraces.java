package dev.memwake.agent;

import dev.memwake.agent.weave.StackRoom;
import dev.memwake.internal.heap.UnsafeAccess;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Fingerprints the stack in a throwable without decoding it. HotSpot keeps it as a chain of chunks,
 * each an array that starts with the frames' method numbers, bytecode indexes and classes.
 */
final class Backtraces implements ToLongFunction<Throwable> {
  private static final int METHODS = 0;
  private static final int POSITIONS = 1;
  private static final int CLASSES = 2;

  private static final long ODD = 0x9E3779B97F4A7C15L;

  /** Longer than one chunk. */
  private static final int TEST_DEPTH = 40;

  /** A constant, since the JDK would compile any other handle anew in the middle of a hook. */
  private static final MethodHandle BACKTRACE = findBacktrace();

  private Backtraces() {}

  /** Empty if this JVM keeps stacks in another way. Then each is decoded, which is only slower. */
  static Optional<ToLongFunction<Throwable>> fingerprinter() {
    try {
      Backtraces backtraces = new Backtraces();
      long here = backtraces.fingerprintBelow(TEST_DEPTH);
      long there = backtraces.fingerprintBelow(TEST_DEPTH);
      return here == there ? Optional.empty() : Optional.of(backtraces);
    } catch (RuntimeException e) {
      return Optional.empty();
    }
  }

  @Override
  public long applyAsLong(Throwable throwable) {
    long hash = 0;
    int depth = 0;
    for (Object[] chunk = firstChunk(throwable); chunk != null; chunk = next(chunk)) {
      short[] methods = (short[]) chunk[METHODS];
      int[] positions = (int[]) chunk[POSITIONS];
      Object[] classes = (Object[]) chunk[CLASSES];
      for (int i = 0; i < classes.length && classes[i] != null; i++) {
        long place =
            (long) System.identityHashCode(classes[i]) << 32 | Integer.toUnsignedLong(positions[i]);
        hash = (Long.rotateLeft(hash, 29) + place + methods[i] * ODD) * ODD;
        depth++;
      }
    }
    if (depth >= StackRoom.DEEP) {
      // Nearly all that a hook does for the first time comes after a walk of the stack.
      StackRoom.require();
    }
    return hash;
  }

  private long fingerprintBelow(int frames) {
    return frames == 0 ? applyAsLong(new Throwable()) : fingerprintBelow(frames - 1);
  }

  private static MethodHandle findBacktrace() {
    try {
      return UnsafeAccess.lookup().findGetter(Throwable.class, "backtrace", Object.class);
    } catch (ReflectiveOperationException otherJvm) {
      return MethodHandles.empty(MethodType.methodType(Object.class, Throwable.class));
    }
  }

  private static Object @Nullable [] firstChunk(Throwable throwable) {
    try {
      return (Object[]) (Object) BACKTRACE.invokeExact(throwable);
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }

  /** The link's place differs between JDKs, but no other later element is an array of objects. */
  private static Object @Nullable [] next(Object[] chunk) {
    for (int i = CLASSES + 1; i < chunk.length; i++) {
      if (chunk[i] instanceof Object[] link) {
        return link;
      }
    }
    return null;
  }
}
