package programs.reports;

import static programs.memory.Raw.UNSAFE;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.zip.GZIPOutputStream;
import jdk.jfr.consumer.RecordingStream;

/**
 * Piles up blocks from two lines of one method, loses one, and closes none of 500 streams. With an
 * argument, it dies midway.
 */
public final class Shelves {
  private static final List<Long> SHELF = new ArrayList<>();

  private Shelves() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    for (int i = 0; i < 20; i++) {
      stock();
    }
    if (arguments.length > 0) {
      die(arguments[0]);
    }
    drop();
    for (int i = 0; i < 500; i++) {
      compress();
    }
  }

  private static void die(String how) throws InterruptedException {
    if (how.equals("crash")) {
      UNSAFE.putLong(24, 1);
    }
    var sampled = new CountDownLatch(1);
    var events = new RecordingStream();
    events.onEvent("memwake.Resident", sample -> sampled.countDown());
    events.startAsync();
    sampled.await();
    // A fault brings the agent's file up to date at once.
    long block = UNSAFE.allocateMemory(8);
    UNSAFE.freeMemory(block);
    UNSAFE.freeMemory(block);
    Runtime.getRuntime().halt(137);
  }

  private static void stock() {
    SHELF.add(UNSAFE.allocateMemory(300));
    SHELF.add(UNSAFE.allocateMemory(100));
  }

  private static void drop() {
    UNSAFE.allocateMemory(16);
  }

  private static void compress() throws IOException {
    new GZIPOutputStream(OutputStream.nullOutputStream()).write(1);
  }
}
