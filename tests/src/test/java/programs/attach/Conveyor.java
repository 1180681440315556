package programs.attach;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.io.IOException;

/** Turns pooled buffers over as fast as it can, until its standard input ends. It has no bug. */
public final class Conveyor {
  private static final ByteBuf[] BELT = new ByteBuf[2000];
  private static final int LIVES_BETWEEN_COLLECTIONS = 200_000;

  private Conveyor() {}

  public static void main(String[] args) throws IOException {
    for (int place = 0; place < BELT.length; place++) {
      BELT[place] = PooledByteBufAllocator.DEFAULT.directBuffer(64);
    }
    // Netty recycles buffer objects only on such a thread.
    Thread worker = new FastThreadLocalThread(Conveyor::turnOver);
    worker.setDaemon(true);
    worker.start();
    System.out.println("ready");
    System.in.readAllBytes();
  }

  private static void turnOver() {
    for (long life = 0; ; life++) {
      int place = (int) (life % BELT.length);
      BELT[place].release();
      BELT[place] = PooledByteBufAllocator.DEFAULT.directBuffer(64);
      if (life % LIVES_BETWEEN_COLLECTIONS == 0) {
        System.gc();
      }
    }
  }
}
