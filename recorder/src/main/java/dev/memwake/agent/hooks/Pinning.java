package dev.memwake.agent.hooks;

import dev.memwake.internal.heap.UnsafeAccess;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a virtual thread on its carrier while it is in a hook. The JDK frees memory in the middle
 * of changing its per-carrier buffer caches, and counts on not being unmounted there. Waiting for
 * one of the ledger's monitors could unmount it.
 */
final class Pinning {
  static final Pinning NONE = new Pinning(null, null);

  private final @Nullable MethodHandle pin;
  private final @Nullable MethodHandle unpin;

  private Pinning(@Nullable MethodHandle pin, @Nullable MethodHandle unpin) {
    this.pin = pin;
    this.unpin = unpin;
  }

  static boolean isNeededBy(Thread thread) {
    return thread.getClass().getName().equals("java.lang.VirtualThread");
  }

  static Pinning ofContinuations() {
    try {
      Class<?> continuation = Class.forName("jdk.internal.vm.Continuation");
      MethodType type = MethodType.methodType(void.class);
      return new Pinning(
          UnsafeAccess.lookup().findStatic(continuation, "pin", type),
          UnsafeAccess.lookup().findStatic(continuation, "unpin", type));
    } catch (ReflectiveOperationException e) {
      return NONE;
    }
  }

  void pin() {
    run(pin);
  }

  void unpin() {
    run(unpin);
  }

  private static void run(@Nullable MethodHandle step) {
    try {
      if (step != null) {
        step.invokeExact();
      }
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }
}
