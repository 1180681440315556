package programs.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;

/** Uses only what Netty 4.0 had. */
public final class OneBuffer {
  private OneBuffer() {}

  public static void main(String[] args) {
    ByteBuf buffer = PooledByteBufAllocator.DEFAULT.directBuffer(4).writeLong(42).retain();
    System.out.println(buffer.readLong() + " " + buffer.release() + " " + buffer.release());
  }
}
