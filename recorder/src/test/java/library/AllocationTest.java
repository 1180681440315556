package library;

import static library.Errors.assertError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.memwake.Block;
import dev.memwake.Checkpoint;
import dev.memwake.TrackingAllocator;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AllocationTest {
  private final TrackingAllocator heap = TrackingAllocator.create();

  @AfterEach
  void nothingIsLeft() {
    heap.close();
  }

  @Test
  void aBlockIsFreshBetweenGuardsAndPoisonOnceFreed() {
    Block block = heap.malloc(13);
    long start = block.address();

    assertThat(bytes(start - 16, start)).containsOnly(0xEF);
    assertThat(bytes(start, start + 13)).containsOnly(0xBA);
    assertThat(bytes(start + 13, start + 29)).containsOnly(0xEF);
    block.free();
    assertThat(bytes(start, start + 13)).containsOnly(0xCD);
  }

  @Test
  void callocZeroes() {
    try (Block block = heap.calloc(7, 3)) {
      assertThat(block.size()).isEqualTo(21);
      assertThat(bytes(block.address(), block.address() + 21)).containsOnly(0);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 8, 16, 64, 4096, 1 << 21})
  void alignmentHoldsThroughRealloc(long alignment) {
    Block block = heap.malloc(5, alignment);
    assertThat(block.address() % alignment).isZero();
    try (Block moved = heap.realloc(block, 100)) {
      assertThat(moved.address() % alignment).isZero();
    }
  }

  @Test
  void reallocAlwaysMovesAndKeepsWhatFits() {
    Block first = heap.malloc(4);
    first.asByteBuffer().putInt(0x01020304);

    Block longer = heap.realloc(first, 6);
    assertThat(longer.address()).isNotEqualTo(first.address());
    assertThat(bytes(longer.address(), longer.address() + 6))
        .containsExactly(1, 2, 3, 4, 0xBA, 0xBA);
    try (Block shorter = heap.realloc(longer, 2)) {
      assertThat(shorter.asByteBuffer()).isEqualTo(ByteBuffer.wrap(new byte[] {1, 2}));
    }
  }

  @Test
  void aViewSharesTheBlocksMemoryAndEndsWithIt() {
    Block block = heap.malloc(8);
    ByteBuffer view = block.asByteBuffer();
    view.put(7, (byte) 42);

    assertThat(view.isDirect()).isTrue();
    assertThat(view.capacity()).isEqualTo(8);
    assertThat(Raw.read(block.address() + 7)).isEqualTo(42);
    block.free();
    assertError("zombie-call", block::asByteBuffer).contains("asByteBuffer()");
  }

  @Test
  void emptyBlocksHaveAddressesOfTheirOwn() {
    try (Block one = heap.malloc(0);
        Block other = heap.calloc(0, Long.MAX_VALUE)) {
      assertThat(one.address()).isNotZero().isNotEqualTo(other.address());
    }
  }

  @Test
  void anotherThreadMayFreeByAddress() {
    Checkpoint start = heap.checkpoint();
    long address = heap.malloc(4).address();

    CompletableFuture.runAsync(() -> heap.free(address)).join();
    heap.free(0);
    assertThat(start.liveBlocks()).isZero();
  }

  @Test
  void aRefusedRequestLeavesTheLedgerRight() {
    Checkpoint start = heap.checkpoint();
    try (Block kept = heap.malloc(4)) {
      assertThatIllegalArgumentException().isThrownBy(() -> heap.malloc(-1));
      assertThatIllegalArgumentException().isThrownBy(() -> heap.malloc(1, 24));
      assertThatIllegalArgumentException().isThrownBy(() -> heap.calloc(-2, -2));
      assertThatIllegalArgumentException().isThrownBy(() -> heap.calloc(1L << 32, 1L << 32));
      assertThatIllegalArgumentException().isThrownBy(() -> heap.realloc(kept, -1));
      for (long size : new long[] {1L << 55, Long.MAX_VALUE}) {
        assertThatThrownBy(() -> heap.realloc(kept, size))
            .isInstanceOf(OutOfMemoryError.class)
            .hasMessageContaining(size + " bytes");
      }
      assertThat(start.liveBlocks()).isOne();
      assertThat(start.liveBytes()).isEqualTo(4);
    }
  }

  @Test
  void aClosedAllocatorMakesNoMoreBlocks() {
    heap.close();
    assertThatIllegalStateException().isThrownBy(() -> heap.malloc(1));
  }

  private static int[] bytes(long from, long to) {
    return LongStream.range(from, to).mapToInt(Raw::read).toArray();
  }
}
