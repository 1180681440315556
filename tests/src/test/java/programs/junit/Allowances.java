package programs.junit;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static programs.memory.Raw.UNSAFE;

import dev.memwake.Block;
import dev.memwake.MemoryError;
import dev.memwake.TrackingAllocator;
import dev.memwake.junit.MemoryChecked;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

@MemoryChecked(maxPeakBytes = 100, expectedLeaks = "Allowances.fillCache")
class Allowances {
  static void fillCache(TrackingAllocator heap) {
    heap.malloc(7);
  }

  @Test
  void staysAtItsPeak(TrackingAllocator heap) {
    for (int i = 0; i < 10; i++) {
      heap.malloc(100).free();
    }
  }

  @Test
  void passesItsPeak(TrackingAllocator heap) {
    try (Block first = heap.malloc(60)) {
      heap.malloc(41).free();
    }
  }

  @Test
  void passesItsPeakInGarbage() {
    for (int i = 0; i < 2; i++) {
      ByteBuffer.allocateDirect(60);
      System.gc();
    }
  }

  @Test
  @MemoryChecked(maxPeakBytes = 200)
  void hasItsOwnPeak(TrackingAllocator heap) {
    fillCache(heap);
    heap.malloc(150).free();
  }

  @Test
  void leaksBesideWhatIsExpected(TrackingAllocator heap) {
    fillCache(heap);
    heap.malloc(9);
  }

  @Test
  @MemoryChecked(enabled = false)
  void optsOut() {
    TrackingAllocator.create().malloc(500);
  }

  static class OneMethod {
    @Test
    @MemoryChecked
    void checked() {
      TrackingAllocator.create().malloc(1);
    }

    @Test
    void unchecked() {
      TrackingAllocator.create().malloc(2);
    }
  }

  @MemoryChecked(expectedMisuse = "Deliberate.abuse")
  static class Deliberate {
    @Test
    void declared(TrackingAllocator heap) {
      Block block = heap.malloc(1);
      block.free();
      abuse(block);
    }

    @Test
    @MemoryChecked(expectedMisuse = "overruns")
    void overruns() {
      long address = UNSAFE.allocateMemory(8);
      UNSAFE.putByte(address + 8, (byte) 1);
      UNSAFE.freeMemory(address);
    }

    @Test
    void undeclared(TrackingAllocator heap) {
      Block block = heap.malloc(1);
      block.free();
      assertThrows(MemoryError.class, block::free);
    }

    static void abuse(Block block) {
      assertThrows(MemoryError.class, block::free);
    }
  }

  static class Detected {
    @Test
    void leaks(TrackingAllocator heap) {
      heap.malloc(1);
    }
  }

  @MemoryChecked
  static class Suppressed {
    @Test
    void known(TrackingAllocator heap) {
      fillCache(heap);
      Block block = heap.malloc(1);
      block.free();
      assertThrows(MemoryError.class, () -> freeAgain(block));
    }

    @Test
    void unknown(TrackingAllocator heap) {
      heap.malloc(1);
    }

    static void freeAgain(Block block) {
      block.free();
    }
  }

  @MemoryChecked
  static class Idle {
    @RepeatedTest(2)
    void nothing() {}
  }
}
