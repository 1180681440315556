package programs.verdicts;

import static programs.memory.Raw.UNSAFE;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.zip.Deflater;
import jdk.jfr.Recording;

/**
 * Leaves blocks with every kind of holder, dumps a recording, and exits while threads still work.
 */
public final class Holders {
  static final Map<String, Page> PARKED = new ConcurrentHashMap<>();
  static final Deque<Long> FREE_LIST = new ArrayDeque<>();
  static final long[] SHARDS = {shard(), shard()};
  static final List<Object> IMAGES = new ArrayList<>();
  static final List<ByteBuffer> SLICES = new ArrayList<>();
  static final ThreadLocal<Page> SCRATCH = new ThreadLocal<>();
  static final ExecutorService WORKER = Executors.newSingleThreadExecutor();
  static final CountDownLatch READY = new CountDownLatch(5);

  static long table;
  static long offHeapList;
  static Node chain;

  record Page(long address) {}

  record Node(long address, Node next) {}

  static final class Image {
    final long pixels = UNSAFE.allocateMemory(7);

    @Override
    @SuppressWarnings({"deprecation", "removal"})
    protected void finalize() {
      UNSAFE.freeMemory(pixels);
    }
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 5; i++) {
      lose();
      slice();
      IMAGES.add(new Image());
    }
    for (int i = 0; i < 20; i++) {
      park("secret key " + i);
      recycle();
      link();
      linkOffHeap();
    }
    table();
    scratch();
    start(Holders::holdOne);
    start(Holders::holdABatch);
    start(Holders::holdAStream);
    start(Holders::loseInALoop);
    WORKER.execute(Holders::block);
    queueTasks();
    READY.await();
    try (Recording copy =
        jdk.jfr.FlightRecorder.getFlightRecorder().getRecordings().get(0).copy(true)) {
      copy.dump(Path.of("dump.jfr"));
    }
    System.exit(0);
  }

  static long shard() {
    return UNSAFE.allocateMemory(1);
  }

  static void park(String key) {
    PARKED.put(key, new Page(UNSAFE.allocateMemory(2)));
  }

  static void lose() {
    UNSAFE.allocateMemory(3);
    UNSAFE.allocateMemory(30);
  }

  static void recycle() {
    FREE_LIST.add(UNSAFE.allocateMemory(4));
  }

  static void link() {
    chain = new Node(UNSAFE.allocateMemory(5), chain);
  }

  static void linkOffHeap() {
    long node = UNSAFE.allocateMemory(16);
    UNSAFE.putLong(node + 8, offHeapList);
    offHeapList = node;
  }

  static void slice() {
    SLICES.add(ByteBuffer.allocateDirect(100).slice(1, 2));
  }

  /** It keeps only an aligned address inside the block. */
  static void table() {
    table = (UNSAFE.allocateMemory(128) + 64) & -64;
  }

  static void scratch() {
    SCRATCH.set(new Page(UNSAFE.allocateMemory(6)));
  }

  static void holdOne() {
    long buffer = allocateOne();
    block();
    UNSAFE.freeMemory(buffer);
  }

  static long allocateOne() {
    return UNSAFE.allocateMemory(8);
  }

  static void holdABatch() {
    List<Long> batch = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      batch.add(UNSAFE.allocateMemory(9));
    }
    block();
    batch.forEach(UNSAFE::freeMemory);
  }

  static void holdAStream() {
    Deflater deflater = new Deflater();
    deflater.setInput(new byte[1]);
    block();
    deflater.end();
  }

  static void loseInALoop() {
    for (int request = 0; request < 4; request++) {
      handle();
    }
    block();
  }

  static void handle() {
    UNSAFE.allocateMemory(10);
  }

  static void queueTasks() {
    for (int i = 0; i < 3; i++) {
      long payload = UNSAFE.allocateMemory(11);
      WORKER.execute(() -> UNSAFE.freeMemory(payload));
    }
  }

  private static void start(Runnable work) {
    new Thread(work).start();
  }

  private static void block() {
    READY.countDown();
    new Semaphore(0).acquireUninterruptibly();
  }
}
