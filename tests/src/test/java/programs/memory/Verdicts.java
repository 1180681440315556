package programs.memory;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static programs.memory.Raw.UNSAFE;

import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A correct program that exits with blocks in every harmless state. */
public final class Verdicts {
  static final long TABLE = UNSAFE.allocateMemory(1024);
  static final Cleaner CLEANER = Cleaner.create();
  static final List<Object> KEPT = new ArrayList<>();

  public static void main(String[] args) throws Exception {
    Path file = Path.of("data");
    // The JDK copies a heap buffer through a direct one, which it then keeps for this thread.
    try (FileChannel channel = FileChannel.open(file, CREATE, WRITE)) {
      channel.write(ByteBuffer.allocate(100_000));
    }
    keptBuffers();
    keptMapping(file);
    freedInAHook();
    KEPT.add(leftToACleaner());
    leftToACleaner();
    droppedBuffers();
    // Unlike a return, this leaves that buffer in place.
    System.exit(0);
  }

  static void keptBuffers() {
    for (int i = 0; i < 3; i++) {
      KEPT.add(ByteBuffer.allocateDirect(100).slice());
    }
  }

  static void droppedBuffers() {
    for (int i = 0; i < 4; i++) {
      ByteBuffer.allocateDirect(10);
    }
  }

  static void keptMapping(Path file) throws Exception {
    try (FileChannel channel = FileChannel.open(file)) {
      KEPT.add(channel.map(FileChannel.MapMode.READ_ONLY, 1, 4999));
      KEPT.add(channel.map(FileChannel.MapMode.READ_ONLY, 0, 0));
      UNSAFE.invokeCleaner(channel.map(FileChannel.MapMode.READ_ONLY, 7, 70));
    }
  }

  static void freedInAHook() {
    long block = UNSAFE.allocateMemory(8);
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  LockSupport.parkNanos(500_000_000);
                  UNSAFE.freeMemory(block);
                }));
  }

  static Object leftToACleaner() {
    Object owner = new Object();
    long block = UNSAFE.allocateMemory(77);
    CLEANER.register(owner, () -> UNSAFE.freeMemory(block));
    return owner;
  }
}
