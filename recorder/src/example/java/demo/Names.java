package demo;

import static demo.RawMemory.UNSAFE;
import static java.nio.charset.StandardCharsets.US_ASCII;

/** Knows nothing of Memwake. It copies a name for C, and forgets room for the final zero. */
@SuppressWarnings("removal") // Unsafe is on its way out, but it is what programs use today.
public final class Names {
  private Names() {}

  public static void main(String[] args) {
    byte[] name = "thirteen-char".getBytes(US_ASCII);
    long copy = allocate(name);
    terminate(copy, name.length);
    UNSAFE.freeMemory(copy);
  }

  private static long allocate(byte[] name) {
    long copy = UNSAFE.allocateMemory(name.length);
    for (int i = 0; i < name.length; i++) {
      UNSAFE.putByte(copy + i, name[i]);
    }
    return copy;
  }

  private static void terminate(long string, int length) {
    UNSAFE.putByte(string + length, (byte) 0);
  }
}
