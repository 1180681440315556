package programs.junit;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static programs.memory.Raw.UNSAFE;

import dev.memwake.Block;
import dev.memwake.MemoryError;
import dev.memwake.TrackingAllocator;
import dev.memwake.Zombies;
import dev.memwake.junit.MemoryChecked;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Each kind of bug, and its sound twin. */
@MemoryChecked
@TestMethodOrder(MethodOrderer.MethodName.class)
class Bugs {
  private static final Cleaner CLEANER = Cleaner.create();

  interface Cursor extends AutoCloseable {
    default void next() {}

    @Override
    void close();
  }

  static final class Table {
    static final long ADDRESS = UNSAFE.allocateMemory(8);
  }

  @Test
  void freesAll(TrackingAllocator heap) {
    heap.malloc(8).free();
    UNSAFE.freeMemory(UNSAFE.allocateMemory(8));
  }

  @Test
  void leaks(TrackingAllocator heap) {
    for (int i = 0; i < 3; i++) {
      heap.malloc(32);
    }
  }

  @Test
  void leaksNothingAfterALeak() {}

  @Test
  void leaksUnsafe() {
    UNSAFE.allocateMemory(24);
  }

  @Test
  void leaksAnObject() {
    Zombies.track(Cursor.class, () -> {});
  }

  @Test
  void leavesMemoryToTheJdk() {
    ByteBuffer.allocateDirect(64);
    UNSAFE.putByte(Table.ADDRESS, (byte) 1);
  }

  @Test
  void swallowsADoubleFree(TrackingAllocator heap) {
    Block block = heap.malloc(8);
    block.free();
    assertThrows(MemoryError.class, block::free);
  }

  @Test
  void swallowsAZombieCall() {
    Cursor cursor = Zombies.track(Cursor.class, () -> {});
    cursor.close();
    assertThrows(MemoryError.class, cursor::next);
  }

  @Test
  void letsTheErrorThrough(TrackingAllocator heap) {
    Block block = heap.malloc(8);
    block.free();
    block.free();
  }

  @Test
  void overflowsAndLeaks() {
    UNSAFE.putByte(TrackingAllocator.create().malloc(13).address() + 13, (byte) 0);
  }

  @Test
  void writesAfterFree() {
    Block block = TrackingAllocator.create().malloc(16);
    ByteBuffer view = block.asByteBuffer();
    block.free();
    view.put(3, (byte) 1);
  }

  @Test
  void failsAndLeaks(TrackingAllocator heap) {
    heap.malloc(5);
    fail("its own");
  }

  @Test
  void isAborted(TrackingAllocator heap) {
    Block block = heap.malloc(5);
    assumeTrue(false);
    block.free();
  }

  @MemoryChecked
  static class Late {
    @Test
    void leavesMemoryToItsOwnCleaner() {
      long address = UNSAFE.allocateMemory(8);
      CLEANER.register(new Object(), () -> UNSAFE.freeMemory(address));
    }
  }
}
