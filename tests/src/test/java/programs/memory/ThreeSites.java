package programs.memory;

import static programs.memory.Raw.UNSAFE;

import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.FlightRecorder;

/** Allocates at three sites, each with a size of its own, while another thread ends chunks. */
public final class ThreeSites {
  public static void main(String[] args) throws Exception {
    CompletableFuture<Void> dumps = new CompletableFuture<>();
    Thread worker = new Thread(() -> work(dumps));
    worker.start();
    for (int i = 0; i < 5; i++) {
      FlightRecorder.getFlightRecorder().getRecordings().get(0).dump(Path.of("dump.jfr"));
    }
    dumps.complete(null);
    worker.join();
  }

  static void work(CompletableFuture<Void> dumps) {
    while (!dumps.isDone()) {
      size1();
      size2();
      size3();
      LockSupport.parkNanos(10_000);
    }
  }

  static void size1() {
    UNSAFE.freeMemory(UNSAFE.allocateMemory(1));
  }

  static void size2() {
    UNSAFE.freeMemory(UNSAFE.allocateMemory(2));
  }

  static void size3() {
    UNSAFE.freeMemory(UNSAFE.allocateMemory(3));
  }
}
