package dev.memwake.agent.source.jna;

import dev.memwake.agent.allocation.ForeignHeap;
import dev.memwake.agent.allocation.LibraryFunction;
import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.hooks.Handles;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.FenceCode;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Point;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.stack.Stack;
import java.lang.ref.WeakReference;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * JNA's {@code Native.malloc}, and its {@code Memory}, which is one such block with an owner. Both
 * end in {@code Native.free}, whoever calls it. Only JNA frees a {@code Memory}, so that has
 * guards.
 */
public final class JnaSource implements Source {
  private static final String PACKAGE = "com.sun.jna.";
  private static final String NATIVE = PACKAGE + "Native";
  private static final String MEMORY = PACKAGE + "Memory";
  static final String STRUCTURE = PACKAGE + "Structure";
  private static final BlockType MALLOC = BlockType.memory("jna", Ownership.PROGRAM_OR_C);

  private final NativeBlocks nativeBlocks;

  public JnaSource(NativeBlocks nativeBlocks) {
    this.nativeBlocks = nativeBlocks;
  }

  @Override
  public String name() {
    return MALLOC.source();
  }

  @Override
  public void install(SourceContext context) {
    context
        .stacks()
        .rules()
        .addAllocator(name -> name.startsWith(PACKAGE), "com.sun.jna.Pointer"::equals);

    context
        .classes()
        .hookEach(
            name -> name.equals(NATIVE) || name.equals(MEMORY) || name.equals(STRUCTURE),
            new Blocks(context, nativeBlocks)::hook);
    context.classes().hook(PACKAGE + "Function", new JnaCalls(context, nativeBlocks)::hook);
  }

  private static final class Blocks {
    private final SourceContext context;
    private final NativeBlocks nativeBlocks;
    private final ForeignHeap heap;
    private final Handles<Entry> memories;

    /** Set while a Memory is being made, whose block is then born as that Memory. */
    private static final ThreadLocal<Making> MAKING = new ThreadLocal<>();

    /** The class of the structure that the next Memory is for. */
    private static final ThreadLocal<Class<?>> WHOLE = new ThreadLocal<>();

    private static final class Making {
      final Object memory;
      @Nullable Birth birth;

      Making(Object memory) {
        this.memory = memory;
      }
    }

    Blocks(SourceContext context, NativeBlocks nativeBlocks) {
      this.context = context;
      this.nativeBlocks = nativeBlocks;
      this.heap = nativeBlocks.foreign();
      this.memories = new Handles<>(context);
    }

    void hook(Target type) {
      if (type.name().equals(STRUCTURE)) {
        type.before("autoAllocate(I)", Gate.ARMED, call -> WHOLE.set(call.self().getClass()));
        type.after("autoAllocate(I)", Gate.EVER_ARMED, call -> WHOLE.remove());
      } else if (type.name().equals(MEMORY)) {
        boolean closeable = type.declares("close()");

        if (closeable) {
          FenceCode.keepUntilClosed(type);
        }
        type.at(
            new Point.BeforeCall("malloc"),
            "<init>(J)",
            Gate.ARMED,
            call -> MAKING.set(new Making(call.self())));
        type.before("malloc(J)", Gate.EVER_ARMED, call -> allocateMemory(call, closeable));
        type.before(
            "boundsCheck(JJ)",
            Gate.when(memories::isZombie),
            call -> memories.reportCall(call.self()));
      } else {
        LibraryFunction later =
            new LibraryFunction(context, new WeakReference<>(type.loader()), NATIVE, "free", null);
        type.wrapNative("malloc(J)J");
        type.wrapNative("free(J)V");
        context.failures().letFail(type, "malloc(J)J", MALLOC, this::fail);
        type.after("malloc(J)J", Gate.EVER_ARMED, this::allocated);
        type.before(
            "free(J)V",
            Gate.HELD,
            call -> nativeBlocks.guarded().interceptFree(context, call, later));
      }
    }

    private void fail(Call call) {
      MAKING.remove();
      call.returnInstead(0L);
    }

    private void allocated(Call call) {
      long address = (long) Objects.requireNonNull(call.result());
      Making made = MAKING.get();
      if (made == null) {
        heap.allocated(context, MALLOC, address, call.longArgument(0));
      } else {
        adopt(made, address == 0 ? null : heap.allocated(made.birth, address));
      }
    }

    /** Stands in for the {@code malloc} of a Memory, unless it is to have no guards. */
    private void allocateMemory(Call call, boolean closeable) {
      Making made = MAKING.get();
      if (made == null) {
        return;
      }
      if (context.failures().refuses(MALLOC)) {
        fail(call);
        return;
      }
      Class<?> type = made.memory.getClass();
      Class<?> whole = Objects.requireNonNullElse(WHOLE.get(), type);
      Birth birth =
          memories.birth(
              made.memory,
              call.longArgument(0),
              frame -> Handles.constructs(frame, type) || Handles.constructs(frame, whole),
              stack -> closeable && isUsers(type, stack) ? Ownership.PROGRAM : Ownership.GC);
      made.birth = birth;
      Entry guarded = birth == null ? null : nativeBlocks.guarded().serve(context, birth);
      if (guarded != null) {
        call.returnInstead(guarded.address());
        adopt(made, guarded);
      }
    }

    private void adopt(Making made, @Nullable Entry entry) {
      MAKING.remove();
      if (entry != null) {
        memories.attach(made.memory, entry);
        context.ledger().watch(entry, made.memory);
      }
    }

    /** The program has no way to close what JNA makes for structures, strings and references. */
    private static boolean isUsers(Class<?> type, Stack stack) {
      StackTraceElement maker =
          stack.newest(
              frame -> !frame.getClassName().equals(MEMORY) && !Handles.constructs(frame, type));
      return maker != null
          && !maker.getClassName().startsWith(PACKAGE)
          && !type.getName().equals(PACKAGE + "StringArray");
    }
  }
}
