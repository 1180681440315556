package programs.memory;

import static programs.memory.Raw.UNSAFE;

/** Short programs for the agent's options and for unusual exits. */
public final class Endings {
  public static void main(String[] args) {
    switch (args[0]) {
      case "overflow" -> overflow();
      case "many" -> many();
      case "halt" -> haltInAHook();
      case "sampled" -> sampled();
      case "load" -> System.out.println(UNSAFE);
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
