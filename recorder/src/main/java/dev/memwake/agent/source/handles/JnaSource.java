package dev.memwake.agent.source.handles;

import dev.memwake.agent.runtime.FieldReader;
import dev.memwake.agent.runtime.ForeignHeap;
import dev.memwake.agent.runtime.Handles;
import dev.memwake.agent.runtime.Source;
import dev.memwake.agent.runtime.SourceContext;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.stack.Stack;
import java.lang.ref.WeakReference;
import java.util.Objects;

/**
 * JNA's {@code Native.malloc}, and its {@code Memory}, which is one such block with an owner. Both
 * end in {@code Native.free}, whoever calls it.
 */
final class JnaSource implements Source {
  private static final String PACKAGE = "com.sun.jna.";
  private static final String NATIVE = PACKAGE + "Native";
  private static final String MEMORY = PACKAGE + "Memory";
  private static final BlockType MALLOC = BlockType.memory("jna", Ownership.PROGRAM_OR_C);

  @Override
  public String name() {
    return MALLOC.source();
  }

  @Override
  public void install(SourceContext context) {
    context.frameRules().addAllocator(name -> name.startsWith(PACKAGE));

    context.hookEach(name -> name.equals(NATIVE) || name.equals(MEMORY), new Blocks(context)::hook);
  }

  private static final class Blocks {
    private final SourceContext context;
    private final ForeignHeap heap;
    private final Handles<Entry> memories;
    private final FieldReader peer;

    /** Set while a Memory takes its block, which is then born as that Memory. */
    private final ThreadLocal<Boolean> forMemory = new ThreadLocal<>();

    Blocks(SourceContext context) {
      this.context = context;
      this.heap = context.foreignHeap();
      this.memories = new Handles<>(context);
      this.peer = new FieldReader(context, "peer");
    }

    void hook(Target type) {
      if (type.name().equals(MEMORY)) {
        boolean closeable = type.declares("close()");
        type.before("malloc(J)", Gate.EVER_ARMED, call -> forMemory.set(true));
        type.after(
            "<init>(J)", Gate.ARMED, call -> born(call.self(), call.longArgument(0), closeable));
        type.before(
            "boundsCheck(JJ)",
            Gate.when(memories::isZombie),
            call -> memories.reportCall(call.self()));
      } else {
        LibraryFunction later =
            new LibraryFunction(context, new WeakReference<>(type.loader()), NATIVE, "free", null);
        type.wrapNative("malloc(J)J");
        type.wrapNative("free(J)V");
        context.letFail(type, "malloc(J)J", MALLOC, this::fail);
        type.after("malloc(J)J", Gate.EVER_ARMED, this::allocated);
        type.before("free(J)V", Gate.HELD, call -> heap.interceptFree(context, call, later));
      }
    }

    private void fail(Call call) {
      forMemory.set(false);
      call.returnInstead(0L);
    }

    private void allocated(Call call) {
      if (Boolean.TRUE.equals(forMemory.get())) {
        forMemory.set(false);
      } else {
        long address = (long) Objects.requireNonNull(call.result());
        heap.allocated(context, MALLOC, address, call.longArgument(0));
      }
    }

    private void born(Object memory, long size, boolean closeable) throws Throwable {
      Class<?> type = memory.getClass();
      Birth birth =
          memories.birth(
              memory,
              size,
              stack -> closeable && isUsers(type, stack) ? Ownership.PROGRAM : Ownership.GC);
      Entry entry = heap.allocated(birth, (long) peer.of(memory));
      if (entry != null) {
        memories.attach(memory, entry);
        context.ledger().watch(entry, memory);
      }
    }

    /** The program has no way to close what JNA makes for structures, strings and references. */
    private static boolean isUsers(Class<?> type, Stack stack) {
      StackTraceElement maker = Handles.makerOf(type, stack);
      return maker != null
          && !maker.getClassName().startsWith(PACKAGE)
          && !type.getName().equals(PACKAGE + "StringArray");
    }
  }
}
