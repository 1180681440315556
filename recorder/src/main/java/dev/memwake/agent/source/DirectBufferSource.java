package dev.memwake.agent.source;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.GuardedAllocations;
import dev.memwake.agent.track.Source;
import dev.memwake.internal.ledger.Nature;
import dev.memwake.internal.ledger.Standing;
import java.lang.invoke.MethodHandle;
import java.nio.Buffer;

/** {@code ByteBuffer.allocateDirect}. The JDK's accounting of direct memory is left as it is. */
final class DirectBufferSource implements Source {
  @Override
  public String name() {
    return "direct-buffer";
  }

  @Override
  public void install(Channel channel) throws ReflectiveOperationException {
    Nature nature = Nature.memory(name(), Standing.COLLECTED);
    MethodHandle address = channel.lookup().findGetter(Buffer.class, "address", long.class);
    GuardedAllocations allocations = channel.allocations();
    channel.hook(
        "java.nio.DirectByteBuffer",
        type -> {
          type.beforeCall(
              "<init>(I)", "reserveMemory", call -> allocations.makeRoom(call.longArgument(0)));
          // Not at the start, since reserving the memory may throw first.
          type.beforeCall(
              "<init>(I)",
              "allocateMemory",
              call -> allocations.expect(channel, nature, call.longArgument(0)));
          type.after(
              "<init>(I)",
              call -> {
                Buffer buffer = (Buffer) call.self();
                allocations.deliver(channel, (long) address.invokeExact(buffer), buffer);
              });
        });
  }
}
