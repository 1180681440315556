package programs.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;

/** Leaks buffers that began small and grew, among many that it releases. */
public final class BigLeak {
  public static final int BYTES = 64 << 20;

  private static final int SIZE = 8192;

  private BigLeak() {}

  public static void main(String[] args) {
    for (int i = 0; i < BYTES / SIZE; i++) {
      ByteBuf healthy = ByteBufAllocator.DEFAULT.directBuffer(SIZE);
      healthy.retainedSlice().touch("hint").release();
      healthy.release();
      ByteBufAllocator.DEFAULT.directBuffer(64).writeZero(SIZE);
    }
  }
}
