package dev.memwake.agent.source.jdk;

import static java.lang.invoke.MethodType.methodType;

import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.Call;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.NullMarked;

/**
 * Wraps the handles that the linker makes for C's allocator. It does so even while the agent is
 * idle, since a program links once and a recording may start later.
 */
@NullMarked
final class DowncallLinking implements Advice {
  private final SourceContext context;
  private final NativeBlocks nativeBlocks;
  private final DowncallArguments arguments;

  DowncallLinking(SourceContext context, NativeBlocks nativeBlocks) {
    this.context = context;
    this.nativeBlocks = nativeBlocks;
    this.arguments = new DowncallArguments(context, nativeBlocks);
  }

  @Override
  public void run(Call call) throws ReflectiveOperationException {
    if (!(call.result() instanceof MethodHandle linked)) {
      return;
    }
    MethodHandle handle =
        arguments.watch(linked, call.argument(0) instanceof MemorySegment at ? at : null);
    for (LibcFunction function : LibcFunction.values()) {
      if (call.argument(0) instanceof FunctionDescriptor type && function.canBeCalledAs(type)) {
        handle = wrapIfCalledWith(function, linked, handle);
      } else if (call.argument(0) instanceof MemorySegment symbol
          && function.isAt(symbol)
          && call.argument(1) instanceof FunctionDescriptor type
          && function.canBeCalledAs(type)) {
        handle = wrap(function, linked);
      }
    }
    call.returnInstead(handle);
  }

  /** For a handle that is given its function's address at each call. */
  private MethodHandle wrapIfCalledWith(
      LibcFunction function, MethodHandle linked, MethodHandle otherwise)
      throws ReflectiveOperationException {
    MethodHandle test =
        MethodHandles.lookup()
            .bind(function, "isAt", methodType(boolean.class, MemorySegment.class));
    MethodHandle wrapped = wrap(function, linked.bindTo(function.symbol()));
    return MethodHandles.guardWithTest(
        test, MethodHandles.dropArguments(wrapped, 0, MemorySegment.class), otherwise);
  }

  private MethodHandle wrap(LibcFunction function, MethodHandle real)
      throws ReflectiveOperationException {
    TrackedDowncall downcall = new TrackedDowncall(context, nativeBlocks, function, real);
    MethodHandle tracked =
        MethodHandles.lookup()
            .bind(downcall, "call", methodType(Object.class, Object[].class))
            .asCollector(Object[].class, real.type().parameterCount())
            .asType(real.type());
    MethodHandle isWatched =
        MethodHandles.lookup().bind(downcall, "isWatched", methodType(boolean.class));
    return MethodHandles.guardWithTest(isWatched, tracked, real);
  }
}
