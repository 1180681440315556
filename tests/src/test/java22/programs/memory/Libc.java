package programs.memory;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** C's allocator, linked in each of the ways that programs link it. */
final class Libc {
  static final Linker LINKER = Linker.nativeLinker();
  static final MethodHandle MALLOC = link("malloc", FunctionDescriptor.of(ADDRESS, JAVA_LONG));
  static final MethodHandle FREE = link("free", FunctionDescriptor.ofVoid(ADDRESS));
  static final MethodHandle STRDUP = link("strdup", FunctionDescriptor.of(ADDRESS, ADDRESS));
  static final MethodHandle MEMSET =
      link("memset", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_INT, JAVA_LONG));
  static final MethodHandle CALLOC_AS_LONG =
      link("calloc", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG));
  static final MethodHandle FREE_UNBOUND =
      LINKER.downcallHandle(FunctionDescriptor.ofVoid(JAVA_LONG)).bindTo(symbol("free"));
  static final MethodHandle REALLOC_WITH_ERRNO =
      LINKER.downcallHandle(
          symbol("realloc"),
          FunctionDescriptor.of(ADDRESS, ADDRESS, JAVA_LONG),
          Linker.Option.captureCallState("errno"));

  /** Frees inside C, where the agent cannot see it. */
  static final MethodHandle REALLOCARRAY =
      link("reallocarray", FunctionDescriptor.of(ADDRESS, ADDRESS, JAVA_LONG, JAVA_LONG));

  private Libc() {}

  private static MethodHandle link(String name, FunctionDescriptor type) {
    return LINKER.downcallHandle(symbol(name), type);
  }

  private static MemorySegment symbol(String name) {
    return LINKER.defaultLookup().find(name).orElseThrow();
  }
}
