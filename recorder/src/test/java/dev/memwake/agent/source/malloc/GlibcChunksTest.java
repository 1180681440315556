package dev.memwake.agent.source.malloc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Each trace that a free leaves in glibc's heap is read. MallocIT has the real allocator. */
class GlibcChunksTest {
  private static final long BLOCK = 0x7f00_0001_0010L;
  private static final long KEY = 0x1234_5678_9abc_def0L;

  private final Map<Long, Long> memory = new HashMap<>();
  private long cacheKey = KEY;

  @Test
  void aBlockIsInUseUntilItsHeaderOrTheNextSaysOtherwise() {
    inUse(5008);
    assertThat(stateOf(5000)).isEqualTo(ChunkState.IN_USE);
    assertThat(stateOf(4000)).isEqualTo(ChunkState.FREE);

    memory.put(BLOCK - 8 + 5008, 64L);
    assertThat(stateOf(5000)).isEqualTo(ChunkState.FREE);
  }

  @Test
  void aFreeChunkBelowMeansNothingUnlessItCoversTheBlock() {
    inUse(5008);
    memory.putAll(Map.of(BLOCK - 8, 5008L, BLOCK - 16, 2000L, BLOCK - 2008, 2000L | 1));
    assertThat(stateOf(5000)).isEqualTo(ChunkState.IN_USE);

    memory.put(BLOCK - 2008, 9008L | 1);
    assertThat(stateOf(5000)).isEqualTo(ChunkState.FREE);
  }

  @Test
  void aMappedBlockIsInUseUntilItIsUnmapped() {
    memory.put(BLOCK - 8, (1L << 20) + 4096 | 2);
    assertThat(stateOf(1 << 20)).isEqualTo(ChunkState.IN_USE);

    memory.clear();
    assertThat(stateOf(1 << 20)).isEqualTo(ChunkState.FREE);
  }

  @Test
  void aLinkIsProofOnlyWithTheCachesKey() {
    inUse(64);
    assertThat(stateOf(48)).isEqualTo(ChunkState.IN_USE);

    memory.put(BLOCK, BLOCK >>> 12);
    assertThat(stateOf(48)).isEqualTo(ChunkState.PERHAPS_FREE);

    memory.put(BLOCK + 8, KEY);
    assertThat(stateOf(48)).isEqualTo(ChunkState.FREE);
  }

  @Test
  void anOldGlibcsPlainLinkRaisesDoubt() {
    cacheKey = 0;
    inUse(512);
    memory.putAll(Map.of(BLOCK, BLOCK + 4096, BLOCK + 4088, 512L | 1));
    assertThat(stateOf(500)).isEqualTo(ChunkState.PERHAPS_FREE);

    memory.put(BLOCK + 4088, 96L | 1);
    assertThat(stateOf(500)).isEqualTo(ChunkState.IN_USE);
  }

  @Test
  void anotherAllocatorsBlocksAreNeverCalledFree() {
    var reader = GlibcChunks.probe(address -> 0, size -> BLOCK + 16 * size, block -> {});

    assertThat(reader.stateOf(BLOCK, 100)).isEqualTo(ChunkState.UNKNOWN);
  }

  private void inUse(long chunk) {
    memory.putAll(Map.of(BLOCK - 8, chunk | 1, BLOCK - 8 + chunk, 64L | 1));
  }

  private ChunkState stateOf(long size) {
    return new GlibcChunks(at -> memory.getOrDefault(at, 0L), cacheKey).stateOf(BLOCK, size);
  }
}
