package programs.recording;

import static programs.memory.Raw.UNSAFE;

import java.io.IOException;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/**
 * Sites that rise in every way that looks like growth, of which two are. It writes young.jfr when
 * only young collections have run, whole.jfr after a full one, and exit.jfr.
 */
public final class Trends {
  private static final List<Long> PILE = new ArrayList<>();
  private static final int TICKS = 300;
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

  private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(400);

  private static final List<ByteBuffer> UNBOUNDED = new ArrayList<>();
  private static final Deque<ByteBuffer> BOUNDED = new ArrayDeque<>();
  private static final ByteBuffer[] REPLACED = new ByteBuffer[400];
  private static final Deque<Long> BATCH = new ArrayDeque<>();
  private static final List<Long> FREED_AT_END = new ArrayList<>();
  private static final Cleaner CLEANER = Cleaner.create();
  private static final Random RANDOM = new Random(1);
  private static volatile byte[] heapGarbage;

  private Trends() {}

  public static void main(String[] arguments) throws Exception {
    // On a busy machine JFR's first start and dump would take up much of the recording.
    try (var rehearsal = new Recording(Configuration.getConfiguration("default"))) {
      rehearsal.start();
      UNSAFE.freeMemory(UNSAFE.allocateMemory(1));
      rehearsal.dump(Path.of("rehearsal.jfr"));
    }
    var recording = new Recording(Configuration.getConfiguration("default"));
    recording.setDestination(Path.of("exit.jfr"));
    recording.start();
    long start = System.nanoTime();
    for (int tick = 0; tick < TICKS; tick++) {
      await(start, tick);
      raw(tick);
      direct(tick);
      for (int i = 0; i < 100; i++) {
        heapGarbage = new byte[10_000];
      }
    }
    // The sites go on as they were while JFR writes, however long a busy machine takes over it.
    var writer = new Thread(() -> dump(recording));
    writer.start();
    int tick = TICKS;
    for (; writer.isAlive(); tick++) {
      await(start, tick);
      raw(tick);
      direct(tick);
    }
    FREED_AT_END.forEach(UNSAFE::freeMemory);
    BATCH.forEach(UNSAFE::freeMemory);
    growThroughTheExit(start, tick);
  }

  /**
   * A slow exit would otherwise be a flat stretch, in which the cache seems to have levelled off.
   */
  private static void growThroughTheExit(long start, int firstTick) {
    var thread =
        new Thread(
            () -> {
              for (int tick = firstTick; ; tick++) {
                await(start, tick);
                unboundedCache();
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  private static void await(long start, int tick) {
    long due = start + tick * TICK_NANOS;
    LockSupport.parkNanos(due - System.nanoTime());
    if (System.nanoTime() - due > STALL_NANOS) {
      System.out.println("stalled");
    }
  }

  private static void dump(Recording recording) {
    try {
      recording.dump(Path.of("young.jfr"));
      System.gc();
      Thread.sleep(400);
      recording.dump(Path.of("whole.jfr"));
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void raw(int tick) {
    neverFreed();
    if (tick < TICKS / 2) {
      warmUp();
    }
    if (tick == TICKS * 9 / 10) {
      IntStream.range(0, 100).forEach(i -> lateStep());
    }
    if (tick % 70 == 0) {
      BATCH.forEach(UNSAFE::freeMemory);
      BATCH.clear();
    }
    sawtooth();
  }

  private static void direct(int tick) {
    unboundedCache();
    boundedCache();
    dropped();
    leftToACleaner();
    if (tick == 0) {
      IntStream.range(0, REPLACED.length).forEach(Trends::replacingCache);
    }
    replacingCache(RANDOM.nextInt(REPLACED.length));
  }

  private static void neverFreed() {
    PILE.add(UNSAFE.allocateMemory(1000));
  }

  private static void warmUp() {
    FREED_AT_END.add(UNSAFE.allocateMemory(1000));
  }

  private static void lateStep() {
    FREED_AT_END.add(UNSAFE.allocateMemory(1000));
  }

  private static void sawtooth() {
    BATCH.add(UNSAFE.allocateMemory(1000));
  }

  private static void unboundedCache() {
    UNBOUNDED.add(ByteBuffer.allocateDirect(1000));
  }

  /** Its entries live long enough to be promoted, and then die where no young collection looks. */
  private static void boundedCache() {
    BOUNDED.add(ByteBuffer.allocateDirect(1000));
    if (BOUNDED.size() > 100) {
      BOUNDED.remove();
    }
  }

  private static void replacingCache(int slot) {
    REPLACED[slot] = ByteBuffer.allocateDirect(1000);
  }

  private static void leftToACleaner() {
    long block = UNSAFE.allocateMemory(1000);
    Object owner = new Object();
    CLEANER.register(owner, () -> UNSAFE.freeMemory(block));
  }

  private static void dropped() {
    ByteBuffer.allocateDirect(1000);
  }
}
