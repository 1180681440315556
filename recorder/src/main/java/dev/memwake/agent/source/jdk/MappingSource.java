package dev.memwake.agent.source.jdk;

import dev.memwake.agent.allocation.UnmappedRanges;
import dev.memwake.agent.hooks.SelfTestCase;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.hooks.Task;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.Gate;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.verdict.Shortages;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.nio.Buffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Files mapped by {@code FileChannel.map}, as buffers or into arenas. */
public final class MappingSource implements Source {
  private static final String MAP = "map(Ljava/nio/channels/FileChannel$MapMode;JJ";

  private final Map<Long, Entry> mappings = new ConcurrentHashMap<>();

  private static final class Mapping extends Entry {
    Mapping(Birth birth, long address) {
      super(birth, address);
    }

    @Override
    public boolean mayBecomeInaccessible() {
      return true;
    }
  }

  private final UnmappedRanges unmapped;

  public MappingSource(UnmappedRanges unmapped) {
    this.unmapped = unmapped;
  }

  @Override
  public String name() {
    return "mapping";
  }

  @Override
  public void install(SourceContext context) throws ReflectiveOperationException {
    MethodHandle bufferAddress =
        UnsafeAccess.lookup().findGetter(Buffer.class, "address", long.class);
    Class<?> unmapper = Class.forName("jdk.internal.access.foreign.UnmapperProxy");
    MethodHandle unmapperAddress =
        UnsafeAccess.lookup().findVirtual(unmapper, "address", MethodType.methodType(long.class));
    context
        .classes()
        .hook(
            "sun.nio.ch.FileChannelImpl",
            type -> {
              type.onThrow(MAP, call -> failed(context, call));
              type.before(MAP, Gate.TESTING, call -> failIfRefused(context, call));
              type.after(
                  MAP + ")",
                  Gate.ARMED,
                  call -> {
                    if (call.result() instanceof Buffer buffer) {
                      long address = (long) bufferAddress.invokeExact(buffer);
                      mapped(context, call, address, buffer, Ownership.GC);
                    }
                  });
              if (Runtime.version().feature() >= 21) {
                type.after(
                    MAP + "Ljava/lang/foreign/Arena;)",
                    Gate.ARMED,
                    call -> mappedSegment(context, call));
              }
            });
    context
        .classes()
        .hook(
            "sun.nio.ch.FileChannelImpl$Unmapper",
            type ->
                type.before(
                    "unmap()",
                    Gate.EVER_ARMED,
                    call -> {
                      Entry entry = mappings.remove((long) unmapperAddress.invoke(call.self()));
                      if (entry != null) {
                        context.ledger().release(entry, context.ledger().here());
                        unmapped.add(entry);
                      }
                    }));
  }

  @Override
  public Optional<SelfTestCase> selfTest(SourceContext context) {
    // No file can be mapped without a mode.
    return Optional.of(
        new SelfTestCase("java.nio.channels.FileChannel$MapMode", MappingSource::mapOneByte));
  }

  private static Task mapOneByte() throws IOException {
    Path anyFile = Path.of(System.getProperty("java.home"), "release");
    try (FileChannel file = FileChannel.open(anyFile)) {
      return DirectBufferSource.cleanerOf(file.map(FileChannel.MapMode.READ_ONLY, 0, 1));
    }
  }

  private void failed(SourceContext context, Call call) {
    if (call.thrown() instanceof IOException e && e.getCause() instanceof OutOfMemoryError) {
      String limit = "the system's limits on mappings (vm.max_map_count and ulimit -v)";
      context
          .failures()
          .reportShortage(
              new Shortages.Limit(limit, Entry.UNKNOWN_SIZE, Set.of(name())), Entry.UNKNOWN_SIZE);
    }
  }

  private void failIfRefused(SourceContext context, Call call) {
    if (call.longArgument(2) > 0
        && context.failures().refuses(BlockType.memory(name(), Ownership.PROGRAM))) {
      call.throwInstead(new IOException("Map failed", new OutOfMemoryError("Map failed")));
    }
  }

  private void mappedSegment(SourceContext context, Call call) throws Throwable {
    Object segment = call.result();
    if (segment != null && context.isTracking()) {
      Object scope = Segments.scopeOf(segment);
      mapped(context, call, Segments.addressOf(segment), scope, Segments.ownershipIn(scope));
    }
  }

  private void mapped(
      SourceContext context, Call call, long address, Object owner, Ownership ownership) {
    // An empty mapping has no address, and is never unmapped.
    Birth birth =
        address == 0
            ? null
            : context.births().birth(BlockType.memory(name(), ownership), call.longArgument(2));
    if (birth != null) {
      Entry entry = new Mapping(birth, address);
      context.ledger().admit(entry);
      context.ledger().watch(entry, owner);
      mappings.put(address, entry);
    }
  }
}
