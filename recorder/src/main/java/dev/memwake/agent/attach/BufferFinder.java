package dev.memwake.agent.attach;

import dev.memwake.agent.hooks.FieldReader;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Ownership;
import java.lang.invoke.MethodHandle;
import java.lang.ref.Reference;
import java.nio.Buffer;
import java.nio.MappedByteBuffer;

/** Direct and mapped buffers. Only the one that has the cleaner counts, and no slice or view. */
final class BufferFinder implements EarlierBlocks.Finder {
  private static final BlockType DIRECT = BlockType.memory("direct-buffer", Ownership.GC);
  private static final BlockType MAPPED = BlockType.memory("mapping", Ownership.GC);
  private static final BlockType CHUNK = BlockType.memory("unsafe", Ownership.LIBRARY);

  private static final String LINKED_CLEANER = "jdk.internal.ref.Cleaner";

  /** The cleaner's own field, which hides that of {@code Reference}. */
  private static final ClassValue<MethodHandle> NEXT =
      new ClassValue<>() {
        @Override
        protected MethodHandle computeValue(Class<?> type) {
          try {
            return UnsafeAccess.lookup().findGetter(type, "next", type);
          } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JDK links its cleaners in another way", e);
          }
        }
      };

  private final FieldReader cleaner = new FieldReader("cleaner");
  private final FieldReader file = new FieldReader("fd");
  private final FieldReader parent = new FieldReader("att");
  private final FieldReader segment = new FieldReader("segment");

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

  private boolean isOpen(Object buffer) throws Throwable {
    return isPending(cleaner.of(buffer), buffer);
  }

  /**
   * A cleaner that has run is linked to itself up to JDK 25, and lets go of its buffer from 26 on.
   */
  @SuppressWarnings("unchecked") // Any reference can be asked about any object.
  static boolean isPending(Object cleaner, Object buffer) throws Throwable {
    if (cleaner.getClass().getName().equals(LINKED_CLEANER)) {
      return !cleaner.equals(NEXT.get(cleaner.getClass()).invoke(cleaner));
    }
    return ((Reference<Object>) cleaner).refersTo(buffer);
  }
}
