package programs.memory;

import static programs.memory.Raw.UNSAFE;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Inflater;

/** Bugs, and correct code, at lines that are hot enough to go without whole stacks. */
public final class HotLines {
  public static final int LEAKS = 40;
  public static final int SIZE = 96;

  private static final int WARM_UP = 20_000;
  private static final int CALLS_BETWEEN_LEAKS = 5003;
  private static final List<Long> KEPT = new ArrayList<>();

  private HotLines() {}

  private static final class Tables {
    static final long[] ADDRESSES = {take(SIZE), take(SIZE), take(SIZE)};
  }

  public static void main(String[] args) throws Exception {
    churn(WARM_UP, SIZE);
    switch (args[0]) {
      case "lost" -> leak(() -> guilty());
      case "held" -> leak(() -> KEPT.add(guilty()));
      case "once" -> guilty();
      case "misuse" -> misuse();
      case "large" -> staleInTheMiddle();
      case "failure" -> failThenAllocateElsewhere();
      case "codec" -> useEndedInflater();
      default -> keepRightly();
    }
  }

  private static long take(long size) {
    return UNSAFE.allocateMemory(size);
  }

  private static void give(long address) {
    UNSAFE.freeMemory(address);
  }

  private static void churn(int blocks, long size) {
    for (int i = 0; i < blocks; i++) {
      give(take(size));
    }
  }

  private static long guilty() {
    return take(SIZE);
  }

  private static void leak(Runnable once) {
    for (int i = 0; i < LEAKS; i++) {
      churn(CALLS_BETWEEN_LEAKS, SIZE);
      once.run();
    }
  }

  private static void misuse() throws NoSuchFieldException {
    long twice = take(SIZE);
    long damaged = take(SIZE);
    give(twice);
    give(twice);
    // By a way that has no check at the access, as C's has none.
    ByteBuffer view = ByteBuffer.allocateDirect(1).duplicate();
    UNSAFE.putLong(
        view, UNSAFE.objectFieldOffset(Buffer.class.getDeclaredField("address")), damaged + SIZE);
    view.put(0, (byte) 1);
    give(damaged);
  }

  private static void staleInTheMiddle() {
    churn(WARM_UP, 64 << 10);
    long stale = take(64 << 10);
    give(stale);
    UNSAFE.putLong(stale + (32 << 10), 1);
  }

  /** The tag of a call that threw must not be taken for the next call's. */
  private static void failThenAllocateElsewhere() throws ReflectiveOperationException {
    try {
      take(-1);
    } catch (IllegalArgumentException expected) {
      UNSAFE.getClass().getMethod("allocateMemory", long.class).invoke(UNSAFE, SIZE);
    }
  }

  private static void useEndedInflater() {
    Inflater last = null;
    for (int i = 0; i < WARM_UP; i++) {
      last = new Inflater();
      last.end();
    }
    try {
      last.reset();
    } catch (NullPointerException | IllegalStateException expected) {
      System.out.println("refused");
    }
  }

  /** A table from a static initializer, and two blocks in the variables of a waiting thread. */
  private static void keepRightly() throws InterruptedException {
    System.out.println(Tables.ADDRESSES.length);
    churn(WARM_UP, SIZE);
    CountDownLatch holding = new CountDownLatch(1);
    Thread holder =
        new Thread(
            () -> {
              long in = take(SIZE);
              long out = take(SIZE);
              holding.countDown();
              while (!Thread.interrupted()) {
                LockSupport.park();
              }
              give(in);
              give(out);
            });
    holder.setDaemon(true);
    holder.start();
    holding.await();
  }
}
