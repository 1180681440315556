package dev.memwake.agent.source;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.FieldReader;
import dev.memwake.agent.track.ForeignHeap;
import dev.memwake.agent.track.Handles;
import dev.memwake.agent.track.Source;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Cue;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Nature;
import dev.memwake.internal.ledger.Standing;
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
  private static final Nature MALLOC = Nature.memory("jna", Standing.FOREIGN);

  @Override
  public String name() {
    return MALLOC.source();
  }

  @Override
  public void install(Channel channel) {
    channel.frameRules().addLibrary(name -> name.startsWith(PACKAGE));
    channel.frameRules().addCleaner(PACKAGE + "internal.Cleaner$CleanerThread");
    channel.frameRules().addCleaner(PACKAGE + "internal.Cleaner$1");
    channel.hookEach(name -> name.equals(NATIVE) || name.equals(MEMORY), new Blocks(channel)::hook);
  }

  private static final class Blocks {
    private final Channel channel;
    private final ForeignHeap heap;
    private final Handles<Entry> memories;
    private final FieldReader peer;

    /** Set while a Memory takes its block, which is then born as that Memory. */
    private final ThreadLocal<Boolean> forMemory = new ThreadLocal<>();

    Blocks(Channel channel) {
      this.channel = channel;
      this.heap = channel.foreignHeap();
      this.memories = new Handles<>(channel);
      this.peer = new FieldReader(channel, "peer");
    }

    void hook(Target type) {
      if (type.name().equals(MEMORY)) {
        boolean closeable = type.declares("close()");
        type.before("malloc(J)", Gate.EVER_ARMED, call -> forMemory.set(true));
        type.after(
            "<init>(J)", Gate.ARMED, call -> born(call.self(), call.longArgument(0), closeable));
        type.onEntry(
            "boundsCheck(JJ)",
            new Cue(memories::isZombie, call -> memories.reportCall(call.self())));
      } else {
        LibraryFunction later =
            new LibraryFunction(channel, new WeakReference<>(type.loader()), NATIVE, "free", null);
        type.wrapNative("malloc(J)J");
        type.wrapNative("free(J)V");
        channel.letFail(type, "malloc(J)J", MALLOC, this::fail);
        type.after("malloc(J)J", Gate.EVER_ARMED, this::allocated);
        type.before("free(J)V", Gate.HELD, call -> heap.interceptFree(channel, call, later));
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
        heap.allocated(channel, MALLOC, address, call.longArgument(0));
      }
    }

    private void born(Object memory, long size, boolean closeable) throws Throwable {
      Class<?> type = memory.getClass();
      Birth birth =
          memories.birth(
              memory,
              size,
              stack -> closeable && isUsers(type, stack) ? Standing.EXPLICIT : Standing.COLLECTED);
      Entry entry = heap.allocated(birth, (long) peer.of(memory));
      if (entry != null) {
        memories.attach(memory, entry);
        // The cleaner's free tells of a dropped one that should have been closed.
        if (entry.origin().standing() == Standing.COLLECTED) {
          channel.ledger().watch(entry, memory);
        }
      }
    }

    /** The program has no way to close what JNA makes for structures, strings and references. */
    private static boolean isUsers(Class<?> type, Stack stack) {
      StackTraceElement maker = Handles.makerOf(type, stack);
      return maker != null
          && !maker.getClassName().startsWith(PACKAGE)
          && !type.getName().equals(PACKAGE + "StringArray")
          && !Handles.isThreadLocal(stack);
    }
  }
}
