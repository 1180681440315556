package io.netty.buffer;

import dev.memwake.junit.MemoryChecked;
import org.junit.jupiter.api.Test;

/** It lies in Netty's package, as the tests of Netty's maintainers do. */
@MemoryChecked
class OwnPackage {
  @Test
  void dropsABuffer() {
    new PooledByteBufAllocator(true).directBuffer(64);
  }
}
