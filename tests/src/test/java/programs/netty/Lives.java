package programs.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.util.IllegalReferenceCountException;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.netty.util.internal.PlatformDependent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;

/** Takes buffers from every allocator through many lives, each with a bug or with its fix. */
public final class Lives {
  private static final ByteBuf TABLE = Unpooled.directBuffer(32);
  private static final List<Object> KEPT = new ArrayList<>();
  private static final CRC32 SEEN = new CRC32();

  private static boolean buggy;
  private final ByteBufAllocator alloc;
  private final boolean direct;

  private Lives(Allocators.Kind kind) {
    this.alloc = kind.allocator();
    this.direct = kind.direct();
  }

  public static void main(String[] args) throws Exception {
    buggy = args[0].equals("buggy");
    List<Allocators.Kind> kinds = Allocators.all();
    // Netty recycles objects only on its own kind of thread.
    Thread loop =
        new FastThreadLocalThread(() -> kinds.forEach(kind -> new Lives(kind).live()), "loop");
    loop.setUncaughtExceptionHandler(
        (thread, failure) -> {
          failure.printStackTrace();
          System.exit(1);
        });
    loop.start();
    loop.join();
    withoutMemoryOfTheirOwn();
    takeOwnMemory();
    System.out.println(kinds.size() + " " + SEEN.getValue() + " " + TABLE.capacity());
  }

  private void live() {
    for (int i = 0; i < 3; i++) {
      drop();
    }
    keepRetained();
    leakSlices();
    leakComposite();
    leakGrown();
    callAfterRelease();
    callReleasedSlice();
    retainAfterRelease();
    writeThroughStaleView();
    releaseTwice();
    releaseSliceTwice();
    releaseCompositeTwice();
    makeUnreleasable();
    churn();
  }

  private void drop() {
    releaseUnlessBuggy(direct ? alloc.directBuffer(100) : alloc.heapBuffer(100));
  }

  private void keepRetained() {
    ByteBuf buffer = direct ? alloc.directBuffer(200) : alloc.heapBuffer(200);
    awaitAck(buffer);
    buffer.touch("sent").release();
    releaseUnlessBuggy(buffer);
  }

  private static void awaitAck(ByteBuf buffer) {
    buffer.retain();
  }

  private void leakSlices() {
    ByteBuf buffer = direct ? alloc.directBuffer(300) : alloc.heapBuffer(300);
    ByteBuf slice = buffer.retainedSlice(0, 10);
    releaseUnlessBuggy(slice.retainedSlice(0, 5));
    releaseUnlessBuggy(slice);
    releaseUnlessBuggy(buffer.retainedDuplicate());
    buffer.slice().release();
  }

  private void leakComposite() {
    CompositeByteBuf whole = alloc.compositeBuffer();
    for (int i = 0; i < 2; i++) {
      whole.addComponent(
          true, (direct ? alloc.directBuffer(50) : alloc.heapBuffer(50)).writeInt(i));
    }
    awaitAck(whole);
    whole.release();
    releaseUnlessBuggy(whole);
  }

  private void leakGrown() {
    ByteBuf buffer = direct ? alloc.directBuffer(16) : alloc.heapBuffer(16);
    for (int i = 0; i < 1024; i++) {
      buffer.writeInt(i);
    }
    SEEN.update(buffer.nioBuffer());
    releaseUnlessBuggy(buffer);
  }

  private void callAfterRelease() {
    ByteBuf stale = direct ? alloc.directBuffer(400) : alloc.heapBuffer(400);
    stale.release();
    ByteBuf next = direct ? alloc.directBuffer(400) : alloc.heapBuffer(400);
    try {
      (buggy ? stale : next).setInt(0, 1);
    } catch (IllegalReferenceCountException swallowed) {
      // As a careless handler would.
    }
    next.release();
  }

  private void callReleasedSlice() {
    ByteBuf buffer = alloc.directBuffer(410);
    ByteBuf frame = buffer.retainedSlice(0, 8);
    ByteBuf header = frame.slice(0, 4);
    frame.release();
    ByteBuf next = buffer.retainedSlice(8, 8);
    // Without a pool, a slice has no count of its own, and lives as long as the whole.
    boolean counted = next.refCnt() == 1;
    if (!counted) {
      buffer.release(2);
    }
    try {
      if (buggy) {
        header.readInt();
      }
    } catch (IllegalReferenceCountException swallowed) {
      // As a careless handler would.
    }
    if (counted) {
      next.release();
      buffer.release();
    }
  }

  private void retainAfterRelease() {
    ByteBuf buffer = direct ? alloc.directBuffer(420) : alloc.heapBuffer(420);
    buffer.release();
    try {
      if (buggy) {
        buffer.retain();
      }
    } catch (IllegalReferenceCountException swallowed) {
      // As a careless handler would.
    }
  }

  private void writeThroughStaleView() {
    ByteBuf buffer = direct ? alloc.directBuffer(500) : alloc.heapBuffer(500);
    ByteBuffer view = buffer.nioBuffer(0, 500).putInt(8, 1);
    buffer.release();
    if (buggy) {
      view.putInt(8, 2);
    }
  }

  private void releaseTwice() {
    releaseAgainIfBuggy(direct ? alloc.directBuffer(600) : alloc.heapBuffer(600));
  }

  private void releaseSliceTwice() {
    ByteBuf buffer = direct ? alloc.directBuffer(610) : alloc.heapBuffer(610);
    ByteBuf frame = buffer.retainedSlice(0, 8);
    buffer.release();
    releaseAgainIfBuggy(frame);
  }

  private void releaseCompositeTwice() {
    releaseAgainIfBuggy(alloc.compositeBuffer().addComponent(alloc.directBuffer(8).writeInt(1)));
  }

  private void makeUnreleasable() {
    KEPT.add(Unpooled.unreleasableBuffer(alloc.directBuffer(8)).writeZero(100));
  }

  /** More than the quarantine holds, so that memory goes back to the pools and is used again. */
  private void churn() {
    List<ByteBuf> window = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      int size = 8 + i * 37 % 9000;
      ByteBuf buffer = direct ? alloc.directBuffer(size) : alloc.heapBuffer(size);
      window.add(buffer.writeLong(i).writeZero(i % 7 == 0 ? 2 * size : 0));
      if (window.size() > 10) {
        ByteBuf oldest = window.remove(0);
        SEEN.update(oldest.nioBuffer());
        oldest.release();
      }
    }
    window.forEach(ByteBuf::release);
  }

  /** The GC frees these, and their arrays stay the program's after a release. */
  private static void withoutMemoryOfTheirOwn() {
    KEPT.add(Unpooled.buffer(10));
    KEPT.add(Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(10)));
    Unpooled.wrappedBuffer(new byte[10], new byte[10]);
    ByteBuf heap = Unpooled.buffer(8).writeLong(42);
    byte[] array = heap.array();
    heap.release();
    SEEN.update(array);
    byte[] mine = {1, 2, 3};
    releaseAgainIfBuggy(Unpooled.wrappedBuffer(mine));
    SEEN.update(mine);
  }

  private static void takeOwnMemory() {
    if (PlatformDependent.hasUnsafe()) {
      long address = PlatformDependent.allocateMemory(700);
      if (!buggy) {
        PlatformDependent.freeMemory(address);
      }
    }
    System.out.print(PlatformDependent.hasUnsafe() + " ");
  }

  private static void releaseUnlessBuggy(ByteBuf buffer) {
    if (!buggy) {
      buffer.release();
    }
  }

  private static void releaseAgainIfBuggy(ByteBuf buffer) {
    buffer.release();
    try {
      if (buggy) {
        buffer.release();
      }
    } catch (IllegalReferenceCountException swallowed) {
      // As a careless handler would.
    }
  }
}
