package programs.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Releases many buffers, then takes all the direct memory that its limit allows. It is correct. */
public final class NearTheLimit {
  private static final int PIECE = 64 << 10;

  private NearTheLimit() {}

  public static void main(String[] args) {
    int all = (Integer.parseInt(args[0]) << 20) - PIECE;
    UnpooledByteBufAllocator unpooled = new UnpooledByteBufAllocator(true);
    churn(unpooled);
    System.out.println("in use: " + unpooled.metric().usedDirectMemory());
    churn(unpooled);
    unpooled.directBuffer(all).release();
    churn(unpooled);
    List<ByteBuf> pieces = new ArrayList<>();
    for (int i = 0; i < all / PIECE; i++) {
      pieces.add(unpooled.directBuffer(PIECE));
    }
    pieces.forEach(ByteBuf::release);

    int chunk = 4 << 20;
    PooledByteBufAllocator pooled = new PooledByteBufAllocator(true, 0, 1, 8192, 9, 0, 0, false);
    churn(pooled);
    churn(unpooled);
    System.out.println("took " + ByteBuffer.allocateDirect(all - chunk).capacity());
  }

  private static void churn(ByteBufAllocator allocator) {
    for (int i = 0; i < 200; i++) {
      allocator.directBuffer(PIECE).release();
    }
  }
}
