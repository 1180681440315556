package programs.handles;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;

public final class JnaBugs {
  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 4; i++) {
      long address = malloc();
      if (i > 0) {
        Native.free(address);
      }
    }
    mallocForC();
    long address = mallocToFreeTwice();
    Native.free(address);
    freeAgain(address);

    dropMemory();
    dropMemory();
    Collector.collect();

    Memory closed = makeMemory();
    Pointer view = closed.share(8);
    closed.close();
    readAfterClose(view);
  }

  static long malloc() {
    return Native.malloc(100);
  }

  static void mallocForC() {
    Native.malloc(7);
  }

  static long mallocToFreeTwice() {
    return Native.malloc(30);
  }

  static void freeAgain(long address) {
    Native.free(address);
  }

  static void dropMemory() {
    new Memory(1000).clear();
  }

  static Memory makeMemory() {
    return new Memory(16);
  }

  static void readAfterClose(Pointer view) {
    try {
      view.getInt(0);
    } catch (IndexOutOfBoundsException swallowed) {
      System.out.println("refused");
    }
  }
}
