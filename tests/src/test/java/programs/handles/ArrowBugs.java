package programs.handles;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

public final class ArrowBugs {
  static final List<ArrowBuf> KEPT = new ArrayList<>();

  public static void main(String[] args) throws Exception {
    BufferAllocator root = new RootAllocator();
    for (int i = 0; i < 20; i++) {
      KEPT.add(keepSlice(root));
    }
    dropHuge(root);
    try (ArrowBuf shared = share(root)) {
      retainForEver(shared);
    }

    ArrowBuf closed = allocate(root);
    closed.close();
    swallow(() -> readAfterClose(closed));
    swallow(() -> closeAgain(closed));
  }

  static ArrowBuf keepSlice(BufferAllocator allocator) {
    return allocator.buffer(1000).slice(10, 10);
  }

  /** Larger than a chunk of Netty's, so it takes another path there. */
  static void dropHuge(BufferAllocator allocator) {
    allocator.buffer(20 << 20);
  }

  static ArrowBuf share(BufferAllocator allocator) {
    return allocator.buffer(64);
  }

  static void retainForEver(ArrowBuf buffer) {
    buffer.getReferenceManager().retain();
  }

  static ArrowBuf allocate(BufferAllocator allocator) {
    return allocator.buffer(32);
  }

  static void readAfterClose(ArrowBuf buffer) {
    buffer.getInt(0);
  }

  static void closeAgain(ArrowBuf buffer) {
    buffer.close();
  }

  private static void swallow(Runnable misuse) {
    try {
      misuse.run();
    } catch (IllegalStateException refused) {
      System.out.println(refused.getMessage());
    }
  }
}
