package dev.memwake.agent.source.malloc;

import dev.memwake.internal.stack.Stack;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One stack that mallocs, and what has been seen of its blocks. */
final class MallocStack {
  final Stack stack;

  /** The newest Java frame, which called into C. Null on a thread of C's own. */
  final @Nullable StackTraceElement entrance;

  /** Whether the JDK's own C code mallocs here, which matters only for the size of a handle. */
  final boolean inJdk;

  private final int javaHash;
  private volatile long longestLife = -1;
  private volatile long lastStep = Long.MIN_VALUE;
  private volatile boolean quietSinceBusyPause;

  MallocStack(Stack stack, List<StackTraceElement> java, boolean inJdk) {
    this.stack = stack;
    this.entrance = java.isEmpty() ? null : java.get(0);
    this.inJdk = inJdk;
    this.javaHash = java.hashCode();
  }

  boolean hasSameJavaFrames(MallocStack other) {
    return javaHash == other.javaHash;
  }

  void noteMalloc(long time) {
    quietSinceBusyPause = false;
    lastStep = time;
  }

  void noteFree(long birth, long time) {
    longestLife = Math.max(longestLife, time - birth);
    lastStep = time;
  }

  void noteBusyPause() {
    quietSinceBusyPause = true;
  }

  /**
   * Whether one call may have freed all its blocks unseen, as the close of a database does. A leak
   * would most likely have gone on after the pause.
   */
  boolean mayHaveEndedInAPause() {
    return quietSinceBusyPause;
  }

  /** Whether a block of this age might well be freed, to judge by the others. */
  boolean freesAt(long age) {
    return age <= 2 * longestLife;
  }

  boolean wasActiveAfter(long time) {
    return lastStep > time;
  }

  /**
   * Whether Java may be freeing all its blocks by a downcall or through JNA. Those call {@code
   * free} by its address, which the profiler does not see.
   */
  boolean mayBeFreedByJava() {
    StackTraceElement caller = entrance;
    return longestLife < 0
        && caller != null
        && (!caller.isNativeMethod()
            || caller.getClassName().startsWith("com.sun.jna.")
            || stack.newest(frame -> frame.getMethodName().startsWith("ffi_call")) != null);
  }
}
