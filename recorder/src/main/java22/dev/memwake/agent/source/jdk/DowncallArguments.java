package dev.memwake.agent.source.jdk;

import static java.lang.invoke.MethodType.methodType;

import dev.memwake.agent.runtime.SourceContext;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/** Notes which C function each block is given to, since that function may be the one to free it. */
@NullMarked
final class DowncallArguments {
  /** Each one that is watched adds a layer to the handle, and the JIT inlines only so many. */
  private static final int MOST_WATCHED = 8;

  /** A handle near the JVM's limit on parameters has no room for a layer. */
  private static final int MOST_PARAMETERS = 64;

  private final SourceContext context;

  DowncallArguments(SourceContext context) {
    this.context = context;
  }

  /** With no symbol, the handle is given its function's address first at each call. */
  MethodHandle watch(MethodHandle linked, @Nullable MemorySegment symbol)
      throws ReflectiveOperationException {
    MethodType type = linked.type();
    if (type.parameterCount() > MOST_PARAMETERS) {
      return linked;
    }
    MethodHandle handle = linked;
    int watched = 0;
    for (int index = symbol == null ? 1 : 0;
        index < type.parameterCount() && watched < MOST_WATCHED;
        index++) {
      Class<?> parameter = type.parameterType(index);
      if (parameter == MemorySegment.class || parameter == long.class) {
        MethodHandle note =
            MethodHandles.lookup()
                .bind(this, "note", methodType(void.class, MemorySegment.class, parameter));
        MethodType all = type.changeReturnType(void.class);
        handle =
            symbol == null
                ? MethodHandles.foldArguments(
                    handle, MethodHandles.permuteArguments(note, all, 0, index))
                : MethodHandles.foldArguments(handle, index, note.bindTo(symbol));
        watched++;
      }
    }
    return handle;
  }

  /** A null is left for the real handle to refuse. */
  void note(@Nullable MemorySegment function, @Nullable MemorySegment argument) {
    if (argument != null && argument.isNative()) {
      note(function, argument.address());
    }
  }

  void note(@Nullable MemorySegment function, long argument) {
    try {
      if (function != null) {
        context.foreignHeap().givenTo(function.address(), argument);
      }
    } catch (VirtualMachineError exhausted) {
      context.contain(exhausted);
    }
  }
}
