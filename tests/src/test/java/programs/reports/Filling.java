package programs.reports;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.zip.Inflater;

/** Keeps ever more handles of unknown size for seven seconds, and after the first, buffers too. */
public final class Filling {
  private static final int STEPS = 700;
  private static final long NANOS_PER_STEP = 10_000_000;
  private static final List<Inflater> INFLATERS = new ArrayList<>();
  private static final List<ByteBuffer> PAGES = new ArrayList<>();

  private Filling() {}

  public static void main(String[] arguments) throws InterruptedException {
    long start = System.nanoTime();
    for (int step = 0; step < STEPS; step++) {
      TimeUnit.NANOSECONDS.sleep(start + step * NANOS_PER_STEP - System.nanoTime());
      INFLATERS.add(new Inflater());
      if (step >= 100) {
        cache();
      }
    }
  }

  private static void cache() {
    PAGES.add(ByteBuffer.allocateDirect(1 << 16));
  }
}
