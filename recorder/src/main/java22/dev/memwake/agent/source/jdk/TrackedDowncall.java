package dev.memwake.agent.source.jdk;

import dev.memwake.agent.allocation.ForeignHeap;
import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.allocation.NativeMappings;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.hooks.ThreadState;
import dev.memwake.internal.heap.GuardedBlock;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.verdict.Shortages;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/** One of the program's handles for a {@link LibcFunction}. */
@NullMarked
final class TrackedDowncall {
  private static final BlockType MALLOC = BlockType.memory("malloc", Ownership.PROGRAM_OR_C);

  private final SourceContext context;
  private final NativeBlocks nativeBlocks;
  private final ForeignHeap heap;
  private final LibcFunction function;
  private final MethodType type;
  private final MethodHandle real;

  /** A handle that captures {@code errno} takes a segment for it before C's own arguments. */
  private final int first;

  TrackedDowncall(
      SourceContext context, NativeBlocks nativeBlocks, LibcFunction function, MethodHandle real) {
    this.context = context;
    this.nativeBlocks = nativeBlocks;
    this.heap = nativeBlocks.foreign();
    this.function = function;
    this.type = real.type();
    this.real = real.asType(type.generic()).asSpreader(Object[].class, type.parameterCount());
    this.first = type.parameterCount() - function.arity();
  }

  /** Blocks from an earlier recording must be followed to their end. */
  boolean isWatched() {
    return context.isTracking() || context.ledger().lastId() > 0;
  }

  @Nullable Object call(Object[] arguments) throws Throwable {
    long argument = wordOf(arguments[first]);
    if (context.recorder().scopes().mayRefuse() && isRefused(arguments)) {
      return fail(arguments);
    }
    return switch (function) {
      case MALLOC -> allocate(arguments, argument);
      case CALLOC -> allocate(arguments, argument * wordOf(arguments[first + 1]));
      case REALLOC -> reallocate(arguments, argument, wordOf(arguments[first + 1]));
      case FREE -> skipsFree(argument) ? nothing() : (Object) real.invokeExact(arguments);
      case MMAP, MUNMAP, MREMAP -> map(arguments);
    };
  }

  private @Nullable Object map(Object[] arguments) throws Throwable {
    long[] words = new long[function.arity()];
    Arrays.setAll(words, index -> wordOf(arguments[first + index]));
    NativeMappings mappings = nativeBlocks.mappings();
    if (function == LibcFunction.MUNMAP) {
      context.inHook(() -> mappings.unmapping(words[0], words[1]));
    }
    Object result = (Object) real.invokeExact(arguments);
    if (function == LibcFunction.MMAP) {
      context.inHook(() -> mappings.mapped(context, wordOf(result), words[1], words[2], words[3]));
    } else if (function == LibcFunction.MREMAP) {
      context.inHook(() -> mappings.remapped(words[0], words[1], wordOf(result), words[2]));
    }
    return result;
  }

  /** A {@code realloc} to zero bytes is a free, which cannot fail. */
  private boolean isRefused(Object[] arguments) {
    return function.allocates()
        && wordOf(arguments[arguments.length - 1]) != 0
        && inHook(() -> context.failures().refuses(MALLOC));
  }

  /** Asks C for more than there is, where the size is wide enough, so that it sets errno too. */
  private Object fail(Object[] arguments) throws Throwable {
    int size = arguments.length - 1;
    if (type.parameterType(size) != long.class) {
      return pointerAs(type.returnType(), 0);
    }
    if (function != LibcFunction.MALLOC) {
      // One element for calloc, and no block of the program's for realloc.
      arguments[first] = wordAs(type.parameterType(first), function == LibcFunction.CALLOC ? 1 : 0);
    }
    arguments[size] = -1L;
    return (Object) real.invokeExact(arguments);
  }

  private Object allocate(Object[] arguments, long size) throws Throwable {
    Object result = (Object) real.invokeExact(arguments);
    inHook(
        () -> {
          heap.allocated(context, MALLOC, wordOf(result), size);
          if (wordOf(result) == 0 && size > 0) {
            context.failures().reportShortage(Shortages.Limit.SYSTEM, size);
          }
          return false;
        });
    return result;
  }

  private Object reallocate(Object[] arguments, long address, long size) throws Throwable {
    // C must not be given a guarded block, or one that is waiting to be freed.
    GuardedBlock guarded = context.recorder().heap().find(address);
    Entry old = heap.find(address);
    boolean refused = guarded == null && inHook(() -> heap.beginRealloc(context, address));
    if (guarded != null || refused) {
      arguments[first] = pointerAs(type.parameterType(first), 0);
    }
    Object result = allocate(arguments, size);
    if (guarded != null) {
      nativeBlocks.reallocations().handOver(context, address, wordOf(result), size);
    } else if (old != null
        && old.address() == address
        && !refused
        && size != 0
        && wordOf(result) == 0) {
      // It failed, so the old block is still the program's to free.
      inHook(
          () ->
              heap.allocated(context.ledger().rebirth(old, old.size(), old.weight()), address)
                  != null);
    }
    return result;
  }

  private boolean skipsFree(long address) {
    if (context.recorder().heap().find(address) != null) {
      return nativeBlocks.guarded().free(context, address);
    }
    return inHook(() -> heap.free(context, address, first == 0 ? this::freeNow : null));
  }

  private void freeNow(long address) {
    try {
      Object[] arguments = {pointerAs(type.parameterType(0), address)};
      Object unused = (Object) real.invokeExact(arguments);
    } catch (Throwable failure) {
      context.contain(failure);
    }
  }

  /** What a skipped {@code free} returns, should the program have declared a result. */
  private @Nullable Object nothing() throws Throwable {
    Class<?> result = type.returnType();
    return result == MemorySegment.class ? MemorySegment.NULL : MethodHandles.zero(result).invoke();
  }

  private boolean inHook(BooleanSupplier step) {
    try {
      ThreadState thread = context.thread();
      thread.enter();
      try {
        return step.getAsBoolean();
      } finally {
        thread.leave();
      }
    } catch (RuntimeException | Error failure) {
      context.contain(failure);
      return false;
    }
  }

  private static long wordOf(@Nullable Object value) {
    if (value instanceof MemorySegment segment) {
      return segment.isNative() ? segment.address() : 0;
    }
    return value instanceof Number number ? number.longValue() : 0;
  }

  private static Object wordAs(Class<?> type, int value) {
    return type == int.class ? (Object) value : pointerAs(type, value);
  }

  private static Object pointerAs(Class<?> type, long address) {
    return type == MemorySegment.class ? MemorySegment.ofAddress(address) : (Object) address;
  }
}
