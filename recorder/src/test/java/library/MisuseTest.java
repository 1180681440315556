package library;

import static library.Errors.assertError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.memwake.Block;
import dev.memwake.MemoryError;
import dev.memwake.TrackingAllocator;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class MisuseTest {
  private final TrackingAllocator heap = TrackingAllocator.create();

  @Property(seed = "1", tries = 200)
  void anyGuardByteIsWatched(
      @ForAll @IntRange(max = 5000) int size,
      @ForAll @IntRange(max = 14) int distance,
      @ForAll boolean behind) {
    Block block = heap.malloc(size);
    Raw.write(block.address() + (behind ? size + distance : -1 - distance), '!');

    assertError(behind ? "overflow" : "underflow", block::free)
        .containsPattern(
            "1 byte written %d bytes? %s of an? %d-byte block"
                .formatted(
                    behind ? distance : distance + 1,
                    behind ? "past the end" : "before the start",
                    size));
  }

  @Test
  void bothGuardsAreReported() {
    Block block = heap.malloc(8);
    Raw.write(block.address() - 1, 0);
    Raw.write(block.address() + 8, 0);

    MemoryError error = assertThrows(MemoryError.class, block::free);
    assertThat(error.kind()).isEqualTo("overflow");
    assertThat(error.getSuppressed()).singleElement().asString().contains("underflow");
  }

  @Test
  void guardsCanBeCheckedWhileTheBlockLives() {
    Block block = allocate();
    heap.checkGuards();
    Raw.write(block.address() + 20, 0);

    assertError("overflow", heap::checkGuards)
        .containsSubsequence("detected by \"main\" at", "allocated by", "MisuseTest.allocate(");
  }

  @Test
  void aWriteAfterFreeIsFoundAtClose() {
    Block block = allocate();
    release(block);
    Raw.write(block.address() + 3, 0);

    assertError("use-after-free", heap::close)
        .containsSubsequence(
            "1 byte written at offset 3 of a 20-byte block after it was freed",
            "freed by",
            "MisuseTest.release(MisuseTest.java:",
            "allocated by",
            "MisuseTest.allocate(MisuseTest.java:");
  }

  @Test
  void aWriteAfterFreeIsFoundAtEviction() {
    Block block = heap.malloc(1 << 20);
    block.free();
    Raw.write(block.address(), 0);

    assertError(
            "use-after-free",
            () -> {
              for (int megabytes = 0; megabytes < 100; megabytes++) {
                heap.malloc(1 << 20).free();
              }
            })
        .contains("offset 0 of a 1048576-byte block");
    heap.close();
  }

  @Test
  void aDoubleFreeNamesBothFrees() {
    Block block = allocate();
    release(block);

    assertError("double-free", () -> heap.free(block.address()))
        .containsSubsequence(
            "a 20-byte block was freed twice", "freed again by", "freed by", "MisuseTest.release(");
    assertError("double-free", () -> heap.realloc(block, 30));
    heap.close();
    assertError("double-free", block::close);
  }

  @Test
  void anInteriorFreeIsRefusedAndIsNoLeakToo() {
    Block block = allocate();

    assertError("invalid-free", () -> heap.free(block.address() + 8))
        .contains("offset 8 of a 20-byte block", "MisuseTest.allocate(");
    assertThat(Raw.read(block.address())).isEqualTo(0xBA);
    heap.close();
  }

  @Test
  void onlyTheOwnerMayFree() {
    try (TrackingAllocator other = TrackingAllocator.create();
        Block block = other.malloc(4)) {
      assertError("invalid-free", () -> heap.free(block)).contains("does not own it");
      assertError("invalid-free", () -> heap.free(0x1000)).contains("0x1000");
    }
  }

  private Block allocate() {
    return heap.malloc(20);
  }

  private static void release(Block block) {
    block.free();
  }
}
