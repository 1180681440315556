package programs.recording;

import static programs.memory.Raw.UNSAFE;

import java.util.ArrayList;
import java.util.List;
import jdk.jfr.Recording;

/**
 * Stands for a long-running service. It keeps seven blocks, passes through a peak, fills several
 * chunks, and then ends in the way that its argument names. If main returns, it loses its blocks.
 */
public final class Service {
  private static final List<Long> KEPT = new ArrayList<>();

  private Service() {}

  public static void main(String[] arguments) throws Exception {
    List<String> options = List.of(arguments);
    for (int i = 0; i < 7; i++) {
      keep();
    }
    if (options.contains("double-free")) {
      freeTwice();
    }
    spike();
    for (int chunk = 0; chunk < 3; chunk++) {
      for (int i = 0; i < 2000; i++) {
        churn();
      }
      try (var rotation = new Recording()) {
        rotation.start();
      }
    }
    keepLate();
    if (options.contains("crash")) {
      UNSAFE.putAddress(0, 0);
    }
    if (options.contains("wait")) {
      System.out.println("ready");
      System.in.read();
    }
    KEPT.clear();
  }

  private static void keep() {
    KEPT.add(UNSAFE.allocateMemory(1000));
  }

  private static void keepLate() {
    KEPT.add(UNSAFE.allocateMemory(50));
  }

  private static void freeTwice() {
    long address = UNSAFE.allocateMemory(24);
    UNSAFE.freeMemory(address);
    UNSAFE.freeMemory(address);
  }

  private static void spike() {
    long first = UNSAFE.allocateMemory(1 << 20);
    long second = UNSAFE.allocateMemory(1 << 20);
    UNSAFE.freeMemory(first);
    UNSAFE.freeMemory(second);
  }

  private static void churn() {
    UNSAFE.freeMemory(UNSAFE.allocateMemory(64));
  }
}
