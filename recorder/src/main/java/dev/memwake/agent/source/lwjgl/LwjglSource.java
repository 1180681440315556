package dev.memwake.agent.source.lwjgl;

import dev.memwake.agent.allocation.LibraryFunction;
import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.heap.GuardedBlock;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Ownership;
import java.lang.ref.WeakReference;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * LWJGL's {@code MemoryUtil}, and so its structs and buffers. Frees are caught lower, in the
 * allocators that LWJGL ships, so that its debug allocator does not see them put off.
 */
public final class LwjglSource implements Source {
  private static final String SYSTEM = "org.lwjgl.system.";
  private static final String MEMORY_UTIL = SYSTEM + "MemoryUtil";
  private static final String CHOOSER = SYSTEM + "MemoryManage";
  private static final String ALLOCATOR = MEMORY_UTIL + "$MemoryAllocator";

  /** Parts of the names of functions that may take a block over, as NanoVG does a font's data. */
  private static final List<String> TAKERS = List.of("free", "delete", "destroy", "fontmem");

  private static final BlockType BLOCK = BlockType.memory("lwjgl", Ownership.PROGRAM);

  private final NativeBlocks nativeBlocks;

  public LwjglSource(NativeBlocks nativeBlocks) {
    this.nativeBlocks = nativeBlocks;
  }

  @Override
  public String name() {
    return BLOCK.source();
  }

  @Override
  public void install(SourceContext context) {
    context
        .stacks()
        .rules()
        .addAllocator(name -> name.startsWith("org.lwjgl."), "org.lwjgl.system.MemoryUtil"::equals);
    context.stacks().rules().addPool(LwjglSource::isForOwnUse);
    context
        .classes()
        .hookEach(
            name -> name.equals(MEMORY_UTIL) || name.equals(CHOOSER) || isShippedAllocator(name),
            type -> hook(context, type));
    context
        .classes()
        .tagCalls(
            (type, method) ->
                type.equals(MEMORY_UTIL) && (method.contains("lloc") || method.endsWith("Free")));
    context.classes().hookEach(LwjglSource::sharesTheAllocator, this::hookTakers);
  }

  /** The C libraries that LWJGL builds itself, and gives its own malloc and free. */
  private static boolean sharesTheAllocator(String name) {
    return name.startsWith("org.lwjgl.")
        && (name.startsWith("org.lwjgl.stb.")
            || name.startsWith("org.lwjgl.nanovg.")
            || name.startsWith("org.lwjgl.nuklear.")
            || name.startsWith("org.lwjgl.util."));
  }

  /** Such a function may free the block that it is given, or only what that points to. */
  private void hookTakers(Target type) {
    for (Target.Method method : type.methods()) {
      String name = method.name().toLowerCase(Locale.ROOT);
      if (Modifier.isNative(method.access())
          && Modifier.isStatic(method.access())
          && TAKERS.stream().anyMatch(name::contains)) {
        int function = method.name().hashCode();
        int arguments = method.parameters().size();
        type.wrapNative(method.signature());
        type.before(
            method.signature(),
            Gate.EVER_ARMED,
            call -> {
              for (int index = 0; index < arguments; index++) {
                if (call.argument(index) instanceof Long address) {
                  nativeBlocks.foreign().givenTo(function, address);
                }
              }
            });
      }
    }
  }

  /** Each thread's stack and function table last as long as the thread. */
  private static boolean isForOwnUse(StackTraceElement frame) {
    String name = frame.getClassName();
    return name.equals(SYSTEM + "MemoryStack") || name.equals(SYSTEM + "ThreadLocalUtil");
  }

  private static boolean isShippedAllocator(String name) {
    return name.startsWith(SYSTEM)
        && name.endsWith("Allocator")
        && !name.endsWith("$DebugAllocator");
  }

  private void hook(SourceContext context, Target type) {
    if (type.name().equals(MEMORY_UTIL)) {
      for (String method : List.of("Alloc(J)", "Calloc(JJ)", "AlignedAlloc(JJ)", "Realloc(JJ)")) {
        context.failures().letFail(type, "nmem" + method, BLOCK, call -> call.returnInstead(0L));
      }
      type.after(
          "nmemAlloc(J)", Gate.picking(0), call -> born(context, call, call.longArgument(0)));
      type.after(
          "nmemCalloc(JJ)",
          Gate.ARMED,
          call -> born(context, call, call.longArgument(0) * call.longArgument(1)));
      type.after(
          "nmemAlignedAlloc(JJ)",
          Gate.picking(1),
          call -> born(context, call, call.longArgument(1)));
      type.after(
          "nmemRealloc(JJ)", Gate.picking(1), call -> born(context, call, call.longArgument(1)));
    } else if (type.name().equals(CHOOSER)) {
      type.after("getInstance()", Gate.OPEN, call -> checkAllocator(context, call));
    } else if (type.declares("malloc(J)")) {
      hookFrees(context, type);
    }
  }

  private void hookFrees(SourceContext context, Target type) {
    WeakReference<@Nullable ClassLoader> loader = new WeakReference<>(type.loader());
    // rpmalloc serves only the threads that were set up for it, and any thread may evict.
    boolean onAnyThread = !type.name().contains("rpmalloc");
    for (String free : List.of("free", "aligned_free")) {
      type.before(
          free + "(J)",
          Gate.HELD,
          call -> {
            LibraryFunction later =
                new LibraryFunction(
                    context, loader, ALLOCATOR, free, new WeakReference<>(call.self()));
            nativeBlocks.guarded().interceptFree(context, call, onAnyThread ? later : null);
          });
    }
    type.before(
        "realloc(JJ)",
        Gate.HELD,
        call -> {
          // C must not be given a guarded block, or one that is waiting to be freed.
          long address = call.longArgument(0);
          GuardedBlock guarded = context.recorder().heap().find(address);
          if (guarded != null || nativeBlocks.foreign().beginRealloc(context, address)) {
            long size = call.longArgument(1);
            long moved =
                (long)
                    new LibraryFunction(
                            context, loader, ALLOCATOR, "malloc", new WeakReference<>(call.self()))
                        .call(size);
            call.returnInstead(moved);
            nativeBlocks.reallocations().handOver(context, address, moved, size);
          }
        });
  }

  private static void checkAllocator(SourceContext context, Call call) {
    String allocator = Objects.requireNonNull(call.result()).getClass().getName();
    if (!isShippedAllocator(allocator)) {
      context.switchOff("the allocator " + allocator + " is not one that LWJGL ships");
    }
  }

  private void born(SourceContext context, Call call, long size) {
    long address = (long) Objects.requireNonNull(call.result());
    nativeBlocks.foreign().allocated(context, BLOCK, address, size);
  }
}
