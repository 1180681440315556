package programs.recording;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.zip.Deflater;
import one.profiler.AsyncProfiler;

/** Keeps ever more zlib streams under async-profiler, over several chunks, and closes others. */
public final class NativeGrowth {
  private static final List<Deflater> KEPT = new ArrayList<>();

  private NativeGrowth() {}

  public static void main(String[] arguments) throws Exception {
    closeStream(); // async-profiler hooks the libraries that are loaded when it starts
    AsyncProfiler profiler = AsyncProfiler.getInstance();
    profiler.execute("start,nativemem,jfr,chunktime=5,file=malloc.jfr");
    long start = System.nanoTime();
    for (int tick = 0; tick < 140; tick++) {
      TimeUnit.NANOSECONDS.sleep(start + tick * 50_000_000L - System.nanoTime());
      keepStream();
      closeStream();
      ByteBuffer.allocateDirect(4096);
    }
    profiler.execute("stop");
  }

  private static void keepStream() {
    KEPT.add(new Deflater());
  }

  private static void closeStream() {
    new Deflater().end();
  }
}
