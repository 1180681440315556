package programs.memory;

import static programs.memory.Raw.UNSAFE;

import java.util.concurrent.locks.LockSupport;

/** Short programs for the agent's options and for unusual exits. */
public final class Endings {
  public static void main(String[] args) {
    switch (args[0]) {
      case "overflow" -> overflow();
      case "recursion" -> recursion();
      case "many" -> many();
      case "halt" -> haltInAHook();
      case "sampled" -> sampled();
      case "load" -> System.out.println(UNSAFE);
      case "daemon" -> exitWhileADaemonWorks();
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  static void overflow() {
    long block = UNSAFE.allocateMemory(4);
    try {
      UNSAFE.putInt(block + 1, 0);
      System.out.println("went on");
    } catch (AssertionError e) {
      System.out.println("caught " + e.getMessage());
    }
    UNSAFE.freeMemory(block);
  }

  /** Frees each block once, even where the free itself overflows the stack. */
  static void recursion() {
    long[] unfreed = new long[1 << 16];
    try {
      descend(unfreed, 0);
    } catch (StackOverflowError expected) {
      for (long block : unfreed) {
        UNSAFE.freeMemory(block);
      }
    }
  }

  private static void descend(long[] unfreed, int depth) {
    unfreed[depth] = UNSAFE.allocateMemory(8);
    try {
      descend(unfreed, depth + 1);
    } finally {
      UNSAFE.freeMemory(unfreed[depth]);
      unfreed[depth] = 0;
    }
  }

  static void many() {
    long[] blocks = new long[5000];
    for (int i = 0; i < blocks.length; i++) {
      blocks[i] = UNSAFE.allocateMemory(8);
    }
    for (long block : blocks) {
      UNSAFE.freeMemory(block);
    }
  }

  static void haltInAHook() {
    UNSAFE.allocateMemory(9);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Runtime.getRuntime().halt(0)));
  }

  static void exitWhileADaemonWorks() {
    Thread daemon =
        new Thread(
            () -> {
              while (true) {
                long block = UNSAFE.allocateMemory(8);
                LockSupport.parkNanos(100_000);
                UNSAFE.freeMemory(block);
              }
            });
    daemon.setDaemon(true);
    daemon.start();
    LockSupport.parkNanos(100_000_000);
  }

  static void sampled() {
    for (int i = 0; i < 100 * 1024; i++) {
      bigLeak();
      UNSAFE.freeMemory(UNSAFE.allocateMemory(4096));
      if (i % 20 == 0) {
        UNSAFE.allocateMemory(1024);
      }
    }
  }

  static void bigLeak() {
    UNSAFE.allocateMemory(1024);
  }
}
