package dev.memwake.agent.source;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.Source;
import dev.memwake.agent.weave.Call;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Nature;
import dev.memwake.internal.ledger.Standing;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.nio.Buffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Files mapped by {@code FileChannel.map}, as buffers or into arenas. */
final class MappingSource implements Source {
  private static final String MAP = "map(Ljava/nio/channels/FileChannel$MapMode;JJ";

  private final Map<Long, Entry> mappings = new ConcurrentHashMap<>();

  @Override
  public String name() {
    return "mapping";
  }

  @Override
  public void install(Channel channel) throws ReflectiveOperationException {
    MethodHandle bufferAddress = channel.lookup().findGetter(Buffer.class, "address", long.class);
    Class<?> unmapper = Class.forName("jdk.internal.access.foreign.UnmapperProxy");
    MethodHandle unmapperAddress =
        channel.lookup().findVirtual(unmapper, "address", MethodType.methodType(long.class));
    channel.hook(
        "sun.nio.ch.FileChannelImpl",
        type -> {
          type.before(MAP, call -> failIfRefused(channel, call));
          type.after(
              MAP + ")",
              call -> {
                if (call.result() instanceof Buffer buffer) {
                  long address = (long) bufferAddress.invokeExact(buffer);
                  mapped(channel, call, address, buffer, Standing.COLLECTED);
                }
              });
          if (Runtime.version().feature() >= 22) {
            type.after(MAP + "Ljava/lang/foreign/Arena;)", call -> mappedSegment(channel, call));
          }
        });
    channel.hook(
        "sun.nio.ch.FileChannelImpl$Unmapper",
        type ->
            type.before(
                "unmap()",
                call -> {
                  Entry entry = mappings.remove((long) unmapperAddress.invoke(call.self()));
                  if (entry != null) {
                    channel.ledger().release(entry, channel.ledger().here());
                  }
                }));
  }

  private void failIfRefused(Channel channel, Call call) {
    if (call.longArgument(2) > 0 && channel.refuses(Nature.memory(name(), Standing.EXPLICIT))) {
      call.throwInstead(new IOException("Map failed", new OutOfMemoryError("Map failed")));
    }
  }

  private void mappedSegment(Channel channel, Call call) throws Throwable {
    Object segment = call.result();
    if (segment != null && channel.isTracking()) {
      Object scope = Segments.scopeOf(segment);
      mapped(channel, call, Segments.addressOf(segment), scope, Segments.standingIn(scope));
    }
  }

  private void mapped(Channel channel, Call call, long address, Object owner, Standing standing) {
    // An empty mapping has no address, and is never unmapped.
    Birth birth =
        address == 0 ? null : channel.birth(Nature.memory(name(), standing), call.longArgument(2));
    if (birth != null) {
      Entry entry = new Entry(birth, address);
      channel.ledger().admit(entry);
      channel.ledger().watch(entry, owner);
      mappings.put(address, entry);
    }
  }
}
