package demo;

import static demo.RawMemory.UNSAFE;

import dev.memwake.Block;
import dev.memwake.MemoryError;
import dev.memwake.TrackingAllocator;
import dev.memwake.Zombies;

/** Uses the library. It swallows every error, and the recording has the four bugs all the same. */
@SuppressWarnings("removal") // Unsafe is on its way out, but it is what programs use today.
public final class FourBugs {
  private FourBugs() {}

  interface Cursor extends AutoCloseable {
    int next();

    @Override
    void close();
  }

  static final class RowCursor implements Cursor {
    private int row;

    @Override
    public int next() {
      return row++;
    }

    @Override
    public void close() {}
  }

  public static void main(String[] args) {
    try (TrackingAllocator heap = TrackingAllocator.create()) {
      leak(heap);
      try {
        overflow(heap);
      } catch (MemoryError e) {
        swallow(e);
      }
      try {
        underflow(heap);
      } catch (MemoryError e) {
        swallow(e);
      }
      try {
        callZombie();
      } catch (MemoryError e) {
        swallow(e);
      }
    } catch (MemoryError e) {
      swallow(e);
    }
  }

  private static void leak(TrackingAllocator heap) {
    heap.malloc(4);
  }

  private static void overflow(TrackingAllocator heap) {
    Block block = heap.malloc(4);
    UNSAFE.putByte(block.address() + block.size(), (byte) '!');
    block.free();
  }

  private static void underflow(TrackingAllocator heap) {
    Block block = heap.malloc(4);
    UNSAFE.putByte(block.address() - 1, (byte) '!');
    block.free();
  }

  private static void callZombie() {
    Cursor cursor = Zombies.track(Cursor.class, new RowCursor());
    cursor.close();
    cursor.next();
  }

  private static void swallow(MemoryError error) {
    System.out.println("The program swallowed an error: " + error.kind());
  }
}
