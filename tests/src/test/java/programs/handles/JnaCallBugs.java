package programs.handles;

import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;

/** Gives C too little memory and memory that is gone, and frees a block through C. */
public final class JnaCallBugs {
  private static final C LIBC = Native.load("c", C.class);

  /** Part of the C library. */
  public interface C extends Library {
    void memset(Sample first, int fill, long bytes);

    long strnlen(Pointer text, long most);

    void free(Pointer block);
  }

  /** Eight bytes. */
  @Structure.FieldOrder({"id", "value"})
  public static class Sample extends Structure {
    public int id;
    public int value;
  }

  private JnaCallBugs() {}

  public static void main(String[] args) throws InterruptedException {
    Pointer dangling = droppedText();
    for (int i = 0; i < 5; i++) {
      System.gc();
      Thread.sleep(100);
    }
    measure(dangling);
    fillSamples(3, 3);
    fillSamples(1, 2);
    measure(closedText());
    overflowInJava();
    LIBC.free(new Pointer(Native.malloc(10)));
  }

  static void fillSamples(int room, int count) {
    Sample first = (Sample) new Sample().toArray(room)[0];
    LIBC.memset(first, 7, 8L * count);
  }

  static Pointer closedText() {
    try (Memory text = new Memory(32)) {
      return new Pointer(Pointer.nativeValue(text));
    }
  }

  static Pointer droppedText() {
    return new Pointer(Pointer.nativeValue(new Memory(48)));
  }

  static void measure(Pointer text) {
    LIBC.strnlen(text, 8);
  }

  static void overflowInJava() {
    try (Memory text = new Memory(12)) {
      new Pointer(Pointer.nativeValue(text)).setByte(12, (byte) 0);
    }
  }
}
