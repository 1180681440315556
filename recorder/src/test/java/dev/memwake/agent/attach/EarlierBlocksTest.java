package dev.memwake.agent.attach;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EarlierBlocksTest {
  @ParameterizedTest
  @CsvSource({
    "io.netty.buffer.PoolChunk.base, true",
    "io.grpc.netty.shaded.io.netty.buffer.PooledUnsafeDirectByteBuf.memory, true",
    "io.netty.buffer.AdaptivePoolingAllocator$Chunk.delegate, true",
    "sun.nio.ch.Util$BufferCache.buffers, true",
    "java.util.zip.ZipFile$CleanableResource.inflaterCache, true",
    "io.netty.buffer.UnpooledUnsafeDirectByteBuf.buffer, false",
    "com.acme.buffer.Pool.free, false",
    "java.util.zip.GZIPInputStream.inf, false"
  })
  void onlyWhatALibraryKeepsForItselfIsCapacity(String field, boolean capacity) {
    assertThat(EarlierBlocks.isInPool(List.of("com.acme.Shop.CACHE", field))).isEqualTo(capacity);
  }
}
