package dev.memwake.agent.source.arrow;

import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.hooks.FieldReader;
import dev.memwake.agent.hooks.Handles;
import dev.memwake.agent.hooks.History;
import dev.memwake.agent.hooks.Relocations;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Point;
import dev.memwake.agent.weave.Target;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.verdict.Shortages;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Apache Arrow's buffers, on any allocator and under any relocation. A block is what Arrow calls an
 * allocation manager, which slices and transferred buffers share.
 */
public final class ArrowSource implements Source {
  private static final List<String> HOOKED =
      List.of(
          ".BaseAllocator",
          ".BaseAllocator$Reservation",
          ".AllocationManager",
          ".BufferLedger",
          ".ArrowBuf");
  private static final BlockType ANY_BUFFER =
      BlockType.object("arrow", Object.class, Ownership.PROGRAM);

  private final NativeBlocks nativeBlocks;

  public ArrowSource(NativeBlocks nativeBlocks) {
    this.nativeBlocks = nativeBlocks;
  }

  @Override
  public String name() {
    return "arrow";
  }

  @Override
  public void install(SourceContext context) {
    Relocations memory = new Relocations("arrow.memory.", "ArrowBuf");
    context
        .stacks()
        .rules()
        .addAllocator(
            name -> memory.contain(name) || isBeside(memory, name),
            name -> name.endsWith(".ArrowBuf") || name.endsWith(".vector.ValueVector"));
    context
        .stacks()
        .rules()
        .addWrapper(
            frame ->
                frame.getMethodName().equals("newAllocationManager")
                    && frame.getClassName().endsWith(".BaseAllocator"));
    Buffers buffers = new Buffers(context, nativeBlocks);
    context
        .classes()
        .hookEach(
            ArrowSource::mayHook,
            type -> {
              if (memory.admit(type)) {
                buffers.hook(type);
              }
            });
  }

  private static boolean mayHook(String className) {
    for (String ending : HOOKED) {
      if (className.endsWith(ending)) {
        return true;
      }
    }
    return false;
  }

  /** Arrow's other packages. Under a name without "arrow", only its vectors can be told apart. */
  private static boolean isBeside(Relocations memory, String className) {
    int arrow = className.lastIndexOf("arrow.");
    int root = arrow >= 0 ? arrow + "arrow.".length() : className.indexOf(".vector.") + 1;
    return root > 0 && memory.contain(className.substring(0, root) + "memory.");
  }

  private static final class Allocation extends Entry {
    /** The sum of the counts that Arrow keeps for each allocator. */
    private final AtomicInteger references = new AtomicInteger(1);

    private final History history = new History();
    private volatile boolean shared;

    Allocation(Birth birth, long address) {
      super(birth, address);
    }

    /** The one release of a buffer that was never retained is not worth a second stack. */
    void count(int change, Ledger ledger) {
      if (change > 0) {
        shared = true;
      }
      int count = references.addAndGet(change);
      if (shared && isLive()) {
        history.counted(change > 0 ? "retain" : "release", count, ledger.here());
      }
    }

    @Override
    public @Nullable String history() {
      return history.describe();
    }

    @Override
    public int historyId() {
      return History.idOf(List.of(history));
    }
  }

  private static final class Buffers {
    private final SourceContext context;
    private final NativeBlocks nativeBlocks;
    private final Handles<Allocation> allocations;
    private final FieldReader counter = new FieldReader("referenceManager");
    private final FieldReader allocation = new FieldReader("allocationManager");
    private final FieldReader capacity = new FieldReader("capacity");
    private final FieldReader address = new FieldReader("addr");

    Buffers(SourceContext context, NativeBlocks nativeBlocks) {
      this.context = context;
      this.nativeBlocks = nativeBlocks;
      this.allocations = new Handles<>(context);
    }

    void hook(Target type) {
      String name = type.name();
      switch (Relocations.simpleNameOf(name)) {
        case "BaseAllocator" -> {
          type.at(new Point.New("OutOfMemoryException"), "buffer(JL", Gate.ARMED, this::failed);
          context.failures().letFail(type, "buffer(JL", ANY_BUFFER, call -> fail(call, name));
          // The size is the one asked for, before Arrow rounds it up.
          type.after("buffer(JL", Gate.ARMED, call -> born(call.result(), call.longArgument(0)));
          if (type.declares("wrapForeignAllocation(")) {
            type.after("wrapForeignAllocation(", Gate.ARMED, this::wrapped);
          }
        }
        case "BaseAllocator$Reservation" ->
            type.after("allocate(", Gate.ARMED, call -> born(call.result(), call.longArgument(0)));
        case "AllocationManager" ->
            type.at(
                new Point.BeforeCall("release0"),
                "release(",
                Gate.EVER_ARMED,
                call -> allocations.release(call.self()));
        case "BufferLedger" -> {
          // Transfers and retains for another allocator come this way.
          type.before("increment()", Gate.EVER_ARMED, call -> counted(call, 1));
          type.before("retain(I)", Gate.EVER_ARMED, call -> counted(call, call.longArgument(0)));
          type.before("release(I)", Gate.EVER_ARMED, call -> counted(call, -call.longArgument(0)));
          type.onThrow("retain(I)", call -> retainRefused(call.self()));
          type.onThrow("release(I)", call -> releaseRefused(call.self()));
        }
        case "ArrowBuf" -> type.onThrow("ensureAccessible()", call -> accessRefused(call.self()));
        default -> {}
      }
    }

    private static void fail(Call call, String allocator) throws ReflectiveOperationException {
      String name = allocator.replace("BaseAllocator", "OutOfMemoryException");
      call.throwInstead(
          Class.forName(name, true, call.self().getClass().getClassLoader())
              .asSubclass(Throwable.class)
              .getConstructor(String.class)
              .newInstance("Unable to allocate buffer of size " + call.longArgument(0)));
    }

    private void failed(Call call) throws Throwable {
      // A long in some releases, and an AtomicLong in others.
      long most = ((Number) new FieldReader("allocationLimit").of(call.self())).longValue();
      long bytes = most == Long.MAX_VALUE ? Entry.UNKNOWN_SIZE : most;
      context
          .failures()
          .reportShortage(
              new Shortages.Limit(
                  "the limit of an Arrow allocator", bytes, Set.of(context.source())),
              call.longArgument(0));
    }

    /** Memory that another source tracks is that source's to report. */
    private void wrapped(Call call) throws Throwable {
      Object buffer = call.result();
      if (buffer != null
          && context.recorder().heap().find((long) address.of(buffer)) == null
          && nativeBlocks.foreign().find((long) address.of(buffer)) == null) {
        born(buffer, (long) capacity.of(buffer));
      }
    }

    private void born(@Nullable Object buffer, long size) throws Throwable {
      Birth birth =
          buffer == null || size == 0
              ? null
              : allocations.birth(buffer, size, stack -> Ownership.PROGRAM);
      // A buffer that Arrow does not count, such as the empty one, needs no release.
      if (birth != null && buffer != null && isCounted(buffer)) {
        Allocation entry = new Allocation(birth, (long) address.of(buffer));
        allocations.admit(allocation.of(counter.of(buffer)), entry);
      }
    }

    private void counted(Call call, long change) throws Throwable {
      Allocation entry = entryOf(call.self());
      if (entry != null) {
        entry.count((int) change, context.ledger());
      }
    }

    private void accessRefused(Object buffer) throws Throwable {
      Entry entry = isCounted(buffer) ? entryOf(counter.of(buffer)) : null;
      if (entry != null) {
        allocations.reportCall(buffer, entry, context.ledger().here());
      }
    }

    private void retainRefused(Object ledger) throws Throwable {
      Entry entry = entryOf(ledger);
      if (entry != null && !entry.isLive()) {
        allocations.reportCall(ledger, entry, context.ledger().here());
      }
    }

    /** Other exceptions, such as a listener's, leave the count at zero or above. */
    private void releaseRefused(Object ledger) throws Throwable {
      Entry entry = entryOf(ledger);
      if (entry != null && (int) ledger.getClass().getMethod("getRefCount").invoke(ledger) < 0) {
        context.report(Fault.doubleFree(entry, context.ledger().here()));
      }
    }

    private boolean isCounted(Object buffer) throws Throwable {
      return counter.of(buffer).getClass().getName().endsWith(".BufferLedger");
    }

    private @Nullable Allocation entryOf(Object ledger) throws Throwable {
      return allocations.entryOf(allocation.of(ledger));
    }
  }
}
