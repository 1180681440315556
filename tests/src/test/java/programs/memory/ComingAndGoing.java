package programs.memory;

import static programs.memory.Raw.UNSAFE;
import static programs.memory.Raw.require;

import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;

/** Starts and stops overlapping recordings while memory is allocated, moved and freed. */
public final class ComingAndGoing {
  public static void main(String[] args) throws Exception {
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> traffic = CompletableFuture.runAsync(() -> traffic(done));
    long neverSeen = UNSAFE.allocateMemory(1);
    long fromBefore = filled(2);

    Recording first = start();
    long fromFirst = filled(3);
    long freedInBetween = filled(4);
    fromBefore = moved(fromBefore);
    Recording second = start();
    first.stop();
    leak();
    second.stop();

    UNSAFE.freeMemory(moved(freedInBetween));
    for (int i = 0; i < 5; i++) {
      start().close();
    }
    Recording last = start();
    last.setDestination(Path.of("run.jfr"));
    last.setDumpOnExit(true);
    UNSAFE.freeMemory(fromBefore);
    UNSAFE.freeMemory(moved(fromFirst));
    require(neverSeen != 0, "it is allocated");
    done.set(true);
    traffic.join();
  }

  /** After a late start, a stale copy of its address could hide a block that has no siblings. */
  static void leak() {
    for (int block = 0; block < 20; block++) {
      UNSAFE.allocateMemory(500);
    }
  }

  static void traffic(AtomicBoolean done) {
    long block = filled(8);
    while (!done.get()) {
      block = moved(block);
      LockSupport.parkNanos(100_000);
    }
    UNSAFE.freeMemory(block);
  }

  static long filled(int size) {
    long block = UNSAFE.allocateMemory(size);
    UNSAFE.putByte(block, (byte) 42);
    return block;
  }

  static long moved(long block) {
    long moved = UNSAFE.reallocateMemory(block, 64);
    require(UNSAFE.getByte(moved) == 42, "realloc keeps the contents");
    return moved;
  }

  static Recording start() {
    Recording recording = new Recording();
    recording.start();
    return recording;
  }
}
