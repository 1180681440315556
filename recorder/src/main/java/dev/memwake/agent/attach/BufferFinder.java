package dev.memwake.agent.attach;

import dev.memwake.agent.hooks.FieldReader;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Ownership;
import java.lang.invoke.MethodHandle;
import java.nio.Buffer;
import java.nio.MappedByteBuffer;
import org.jspecify.annotations.Nullable;

/** Direct and mapped buffers. Only the one that has the cleaner counts, and no slice or view. */
final class BufferFinder implements EarlierBlocks.Finder {
  private static final BlockType DIRECT = BlockType.memory("direct-buffer", Ownership.GC);
  private static final BlockType MAPPED = BlockType.memory("mapping", Ownership.GC);
  private static final BlockType CHUNK = BlockType.memory("unsafe", Ownership.LIBRARY);

  private final FieldReader cleaner = new FieldReader("cleaner");
  private final FieldReader file = new FieldReader("fd");
  private final FieldReader parent = new FieldReader("att");
  private final FieldReader segment = new FieldReader("segment");
  private volatile @Nullable MethodHandle nextCleaner;

  @Override
  public String source() {
    return DIRECT.source();
  }

  @Override
  public boolean knows(Class<?> type) {
    return MappedByteBuffer.class.isAssignableFrom(type);
  }

  @Override
  public void admit(EarlierBlocks.Owner owner) throws Throwable {
    Buffer buffer = (Buffer) owner.object;
    if (cleaner.orNull(buffer) != null) {
      owner.admit(file.orNull(buffer) == null ? DIRECT : MAPPED, buffer.capacity(), this::isOpen);
    } else if (isChunk(owner) && parent.orNull(buffer) == null && segment.orNull(buffer) == null) {
      owner.admit(CHUNK, buffer.capacity(), chunk -> true);
    }
  }

  /** Netty may take a chunk from Unsafe, and wrap it in a buffer that has no cleaner. */
  private static boolean isChunk(EarlierBlocks.Owner owner) {
    return owner.inPool
        && owner.path.get(owner.path.size() - 1).matches(".*\\.(memory|base|buffer)");
  }

  /** A cleaner that has run is linked to itself. */
  private boolean isOpen(Object buffer) throws Throwable {
    Object its = cleaner.of(buffer);
    MethodHandle next = nextCleaner;
    if (next == null) {
      next = UnsafeAccess.lookup().findGetter(its.getClass(), "next", its.getClass());
      nextCleaner = next;
    }
    return !its.equals(next.invoke(its));
  }
}
