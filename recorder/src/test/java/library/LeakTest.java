package library;

import static library.Errors.assertError;
import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.Block;
import dev.memwake.Checkpoint;
import dev.memwake.TrackingAllocator;
import org.junit.jupiter.api.Test;

class LeakTest {
  private final TrackingAllocator heap = TrackingAllocator.create();

  @Test
  void closeCountsWhatIsLeftByStack() {
    for (int i = 0; i < 3; i++) {
      heap.malloc(10);
    }
    heap.malloc(1);
    heap.malloc(99).free();

    assertError("leak", heap::close)
        .containsSubsequence(
            "4 blocks (31 bytes) still live",
            "3 blocks (30 bytes):",
            "library.LeakTest.closeCountsWhatIsLeftByStack(LeakTest.java:",
            "1 block (1 byte):");
    heap.close();
  }

  @Test
  void aLeakedBlockStaysValid() {
    Block block = heap.malloc(1);
    assertError("leak", heap::close);

    assertThat(Raw.read(block.address())).isEqualTo(0xBA);
    block.free();
  }

  @Test
  void aCheckpointSpeaksOnlyOfLaterBlocksOfItsAllocator() {
    Block earlier = heap.malloc(1);
    Checkpoint checkpoint = heap.checkpoint();
    earlier.free();
    try (TrackingAllocator other = TrackingAllocator.create();
        Block stranger = other.malloc(2)) {
      checkpoint.assertNoLeaks();
    }

    Block later = heap.malloc(4);
    assertError("leak", checkpoint::assertNoLeaks).contains("1 block (4 bytes)");
    later.free();
    checkpoint.assertNoLeaks();
  }
}
