package dev.memwake.agent.source.jdk;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodType;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.NullMarked;

/** The functions of C's allocator. */
@NullMarked
@SuppressWarnings("ImmutableEnumChecker") // A symbol is an empty segment that lives for ever.
enum LibcFunction {
  MALLOC(1),
  CALLOC(2),
  REALLOC(2),
  FREE(1);

  /** Programs declare pointers and sizes as any of these. */
  private static final Set<Class<?>> WORDS = Set.of(MemorySegment.class, long.class, int.class);

  private final int arity;
  private final MemorySegment symbol;

  LibcFunction(int arity) {
    this.arity = arity;
    this.symbol =
        Linker.nativeLinker().defaultLookup().find(name().toLowerCase(Locale.ROOT)).orElseThrow();
  }

  int arity() {
    return arity;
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
    return type.parameterCount() == arity
        && WORDS.containsAll(type.parameterList())
        && (this == FREE || result == long.class || result == MemorySegment.class);
  }
}
