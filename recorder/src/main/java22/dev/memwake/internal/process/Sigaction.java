package dev.memwake.internal.process;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.invoke.MethodType.methodType;

import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.heap.UnsafeMemory;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Set;
import org.jspecify.annotations.NullMarked;

/** Linux's {@code sigaction}, with the layout that glibc and musl have on x64 and arm64. */
@NullMarked
final class Sigaction {
  private static final int BYTES = 152;
  private static final int FLAGS_OFFSET = 136;
  private static final int SA_RESETHAND = 0x80000000;

  private Sigaction() {}

  /** Gives SIGABRT the JVM's handler for one call, so that the JVM's own abort keeps its status. */
  static void copyHandlerOnce(MethodHandles.Lookup lookup) throws Throwable {
    if (!Set.of("amd64", "aarch64").contains(System.getProperty("os.arch"))) {
      return;
    }
    MethodHandle sigaction = link(lookup);
    long action = UnsafeMemory.allocate(BYTES);
    try {
      if (action != 0 && (int) sigaction.invokeExact(AbortSignal.SIGXFSZ, 0L, action) == 0) {
        long at = action + FLAGS_OFFSET;
        int flags = (int) UnsafeAccess.method("getInt", int.class, long.class).invokeExact(at);
        UnsafeAccess.method("putInt", void.class, long.class, int.class)
            .invokeExact(at, flags | SA_RESETHAND);
        sigaction.invoke(AbortSignal.SIGABRT, action, 0L);
      }
    } finally {
      UnsafeMemory.free(action);
    }
  }

  /** Below the public method, which would warn of native access and have the agent's own hooks. */
  private static MethodHandle link(MethodHandles.Lookup lookup) throws Throwable {
    Linker linker = Linker.nativeLinker();
    MethodHandle link =
        lookup.findVirtual(
            Class.forName("jdk.internal.foreign.abi.AbstractLinker"),
            "downcallHandle0",
            methodType(MethodHandle.class, FunctionDescriptor.class, Linker.Option[].class));
    var type = FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_LONG);
    return ((MethodHandle) link.invoke(linker, type))
        .bindTo(linker.defaultLookup().find("sigaction").orElseThrow());
  }
}
