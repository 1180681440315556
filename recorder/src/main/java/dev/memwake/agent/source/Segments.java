package dev.memwake.agent.source;

import dev.memwake.internal.ledger.Standing;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Asks about memory segments and arenas, from code that must also load on JDK 17. */
final class Segments {
  private static final MethodHandle ADDRESS = method("MemorySegment", "address");
  private static final MethodHandle SCOPE = method("MemorySegment", "scope");
  private static final MethodHandle ARENA_SCOPE = method("Arena", "scope");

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
  static Standing standingIn(Object scope) {
    return switch (scope.getClass().getName()) {
      case "jdk.internal.foreign.ConfinedSession", "jdk.internal.foreign.SharedSession" ->
          Standing.EXPLICIT;
      case "jdk.internal.foreign.GlobalSession" -> Standing.PERMANENT;
      default -> Standing.COLLECTED;
    };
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
