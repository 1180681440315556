package dev.memwake.agent.source.jdk;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodType;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.NullMarked;

/** The functions of C's that give and take back memory. */
@NullMarked
@SuppressWarnings("ImmutableEnumChecker") // A symbol is an empty segment that lives for ever.
enum LibcFunction {
  MALLOC(1),
  CALLOC(2),
  REALLOC(2),
  FREE(1),
  MMAP(6),
  MUNMAP(2),
  MREMAP(4);

  /** Programs declare pointers and sizes as any of these. */
  private static final Set<Class<?>> WORDS = Set.of(MemorySegment.class, long.class, int.class);

  private final int arity;

  /** Null, in C's sense, if this system has no such function. */
  private final MemorySegment symbol;

  LibcFunction(int arity) {
    this.arity = arity;
    this.symbol =
        Linker.nativeLinker()
            .defaultLookup()
            .find(name().toLowerCase(Locale.ROOT))
            .orElse(MemorySegment.NULL);
  }

  int arity() {
    return arity;
  }

  /** Whether it is {@code malloc} or one like it, which a test of error paths may make fail. */
  boolean allocates() {
    return this == MALLOC || this == CALLOC || this == REALLOC;
  }

  MemorySegment symbol() {
    return symbol;
  }

  boolean isAt(MemorySegment address) {
    return symbol.equals(address);
  }

  boolean canBeCalledAs(FunctionDescriptor descriptor) {
    MethodType type = descriptor.toMethodType();
    Class<?> result = type.returnType();
    return symbol.address() != 0
        && type.parameterCount() == arity
        && WORDS.containsAll(type.parameterList())
        && (this == FREE
            || this == MUNMAP
            || result == long.class
            || result == MemorySegment.class);
  }
}
