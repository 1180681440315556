package dev.memwake.agent.source.jdk;

import dev.memwake.agent.hooks.Task;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.ledger.Ownership;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Asks about memory segments and arenas, from code that must also load on JDK 17. */
final class Segments {
  private static final MethodHandle ADDRESS = method("MemorySegment", "address");
  private static final MethodHandle SCOPE = method("MemorySegment", "scope");
  private static final MethodHandle ARENA_SCOPE = method("Arena", "scope");

  private static final MethodHandle GLOBAL = method("Arena", "global");
  private static final MethodHandle IS_CLOSEABLE = findIsCloseable();

  private Segments() {}

  static long addressOf(Object segment) throws Throwable {
    return (long) ADDRESS.invoke(segment);
  }

  static Object scopeOf(Object segment) throws Throwable {
    return SCOPE.invoke(segment);
  }

  static Object scopeOfArena(Object arena) throws Throwable {
    return ARENA_SCOPE.invoke(arena);
  }

  /** Who is to free the memory of a scope. */
  static Ownership ownershipIn(Object scope) throws Throwable {
    if ((boolean) IS_CLOSEABLE.invoke(scope)) {
      return Ownership.PROGRAM;
    }
    return scope == scopeOfArena(GLOBAL.invoke()) ? Ownership.NOBODY : Ownership.GC;
  }

  /** Takes a block from a confined arena, and returns how to close that. */
  static Task allocateOneByte() throws Throwable {
    AutoCloseable arena = (AutoCloseable) method("Arena", "ofConfined").invoke();
    Class.forName("java.lang.foreign.SegmentAllocator")
        .getMethod("allocate", long.class)
        .invoke(arena, 1L);
    return arena::close;
  }

  private static MethodHandle findIsCloseable() {
    try {
      return UnsafeAccess.lookup()
          .findVirtual(
              Class.forName("jdk.internal.foreign.MemorySessionImpl"),
              "isCloseable",
              MethodType.methodType(boolean.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JDK does not say which scopes can be closed", e);
    }
  }

  private static MethodHandle method(String type, String name) {
    try {
      return MethodHandles.publicLookup()
          .unreflect(Class.forName("java.lang.foreign." + type).getMethod(name));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JDK has no " + type + "." + name, e);
    }
  }
}
