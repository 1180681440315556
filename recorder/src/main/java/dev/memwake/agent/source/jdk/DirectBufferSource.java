package dev.memwake.agent.source.jdk;

import dev.memwake.agent.allocation.DirectLimit;
import dev.memwake.agent.allocation.GuardedAllocations;
import dev.memwake.agent.hooks.SelfTestCase;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.hooks.Task;
import dev.memwake.agent.weave.Gate;
import dev.memwake.agent.weave.Point;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.verdict.Shortages;
import java.lang.invoke.MethodHandle;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;

/** {@code ByteBuffer.allocateDirect}. The JDK's accounting of direct memory is left as it is. */
public final class DirectBufferSource implements Source {
  /** The sources whose memory the JDK may count as direct. */
  private static final Set<String> COUNTED = Set.of("direct-buffer", "arena", "netty", "arrow");

  private final GuardedAllocations allocations;

  public DirectBufferSource(GuardedAllocations allocations) {
    this.allocations = allocations;
  }

  @Override
  public String name() {
    return "direct-buffer";
  }

  @Override
  public void install(SourceContext context) throws ReflectiveOperationException {
    BlockType blockType = BlockType.memory(name(), Ownership.GC);
    MethodHandle address = UnsafeAccess.lookup().findGetter(Buffer.class, "address", long.class);

    context
        .classes()
        .hook(
            "java.nio.DirectByteBuffer",
            type -> {
              type.at(
                  new Point.BeforeCall("reserveMemory"),
                  "<init>(I)",
                  Gate.EVER_ARMED,
                  call -> allocations.makeRoom(call.longArgument(0)));
              // Not at the start, since reserving the memory may throw first.
              type.at(
                  new Point.BeforeCall("allocateMemory"),
                  "<init>(I)",
                  Gate.ARMED,
                  call -> allocations.expect(context, blockType, call.longArgument(0)));
              type.after(
                  "<init>(I)",
                  Gate.EVER_ARMED,
                  call -> {
                    Buffer buffer = (Buffer) call.self();
                    allocations.deliver(context, (long) address.invokeExact(buffer), buffer);
                  });
            });
    context
        .classes()
        .hook(
            "java.nio.Bits",
            type ->
                type.at(
                    new Point.New("OutOfMemoryError"),
                    "reserveMemory(JJ)",
                    Gate.ARMED,
                    call -> context.failures().reportShortage(limit(), call.longArgument(1))));
    context
        .classes()
        .tagCalls(
            (type, method) ->
                (type.equals("java.nio.ByteBuffer") && method.equals("allocateDirect"))
                    || (type.endsWith(".misc.Unsafe") && method.equals("invokeCleaner")));
  }

  @Override
  public Optional<SelfTestCase> selfTest(SourceContext context) {
    // An empty buffer takes a block, and cannot meet the limit.
    return Optional.of(
        new SelfTestCase(SelfTestCase.ALWAYS, () -> cleanerOf(ByteBuffer.allocateDirect(0))));
  }

  /** Frees a direct or mapped buffer as its cleaner would. */
  static Task cleanerOf(ByteBuffer buffer) {
    return () -> UnsafeAccess.method("invokeCleaner", void.class, ByteBuffer.class).invoke(buffer);
  }

  private static Shortages.Limit limit() {
    return new Shortages.Limit(
        "the JDK's limit on direct memory (-XX:MaxDirectMemorySize)",
        DirectLimit.ofJdk().most(),
        COUNTED);
  }
}
