package dev.memwake.agent.source.jdk;

import static java.lang.invoke.MethodType.methodType;

import dev.memwake.agent.allocation.AccessChecks;
import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.hooks.SourceContext;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/**
 * Checks each address that a C function is given, before the call and after it. It also notes which
 * function had each block, since that function may be the one to free it.
 */
@NullMarked
final class DowncallArguments {
  /** Each one that is watched adds a layer to the handle, and the JIT inlines only so many. */
  private static final int MOST_WATCHED = 8;

  /** A handle near the JVM's limit on parameters has no room for a layer. */
  private static final int MOST_PARAMETERS = 64;

  private final SourceContext context;
  private final NativeBlocks nativeBlocks;

  /** Null with {@code sample=}. */
  private final @Nullable AccessChecks checks;

  DowncallArguments(SourceContext context, NativeBlocks nativeBlocks) {
    this.context = context;
    this.nativeBlocks = nativeBlocks;
    this.checks =
        context.recorder().settings().sample() > 0 ? null : new AccessChecks(context, nativeBlocks);
  }

  /** With no symbol, the handle is given its function's address first at each call. */
  MethodHandle watch(MethodHandle linked, @Nullable MemorySegment symbol)
      throws ReflectiveOperationException {
    MethodType type = linked.type();
    if (type.parameterCount() > MOST_PARAMETERS) {
      return linked;
    }
    MethodType all = type.changeReturnType(void.class);
    MethodHandle before = MethodHandles.empty(all);
    MethodHandle after = before;
    int watched = 0;
    for (int index = symbol == null ? 1 : 0;
        index < type.parameterCount() && watched < MOST_WATCHED;
        index++) {
      Class<?> parameter = type.parameterType(index);
      if (parameter == MemorySegment.class || parameter == long.class) {
        MethodHandle giving = hook("giving", MemorySegment.class, parameter);
        before =
            symbol == null
                ? MethodHandles.foldArguments(
                    before, MethodHandles.permuteArguments(giving, all, 0, index))
                : MethodHandles.foldArguments(before, index, giving.bindTo(symbol));
        after = MethodHandles.foldArguments(after, index, hook("given", parameter));
        watched++;
      }
    }
    if (watched == 0) {
      return linked;
    }
    return MethodHandles.foldArguments(checks == null ? linked : followedBy(linked, after), before);
  }

  void giving(@Nullable MemorySegment function, @Nullable MemorySegment argument) {
    giving(function, addressOf(argument));
  }

  void giving(@Nullable MemorySegment function, long argument) {
    try {
      if (function != null) {
        nativeBlocks.foreign().givenTo(function.address(), argument);
      }
      if (checks != null && context.isTracking()) {
        checks.beforeCall(argument);
      }
    } catch (VirtualMachineError exhausted) {
      context.contain(exhausted);
    }
  }

  void given(@Nullable MemorySegment argument) {
    given(addressOf(argument));
  }

  void given(long argument) {
    if (checks != null && context.isTracking()) {
      checks.afterCall(argument);
    }
  }

  /** A null or a closed segment is left for the real handle to refuse. */
  private static long addressOf(@Nullable MemorySegment segment) {
    return segment != null && segment.isNative() && segment.scope().isAlive()
        ? segment.address()
        : 0;
  }

  private static MethodHandle followedBy(MethodHandle call, MethodHandle after) {
    Class<?> result = call.type().returnType();
    if (result == void.class) {
      return MethodHandles.foldArguments(after, call);
    }
    MethodHandle passOn =
        MethodHandles.dropArguments(MethodHandles.identity(result), 1, call.type().parameterList());
    return MethodHandles.foldArguments(MethodHandles.foldArguments(passOn, 1, after), call);
  }

  private MethodHandle hook(String name, Class<?>... parameters)
      throws ReflectiveOperationException {
    return MethodHandles.lookup().bind(this, name, methodType(void.class, parameters));
  }
}
