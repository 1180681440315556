package library;

import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** Reads and writes any address, as native code would. */
final class Raw {
  private static final Unsafe UNSAFE = find();

  private Raw() {}

  static int read(long address) {
    return UNSAFE.getByte(address) & 0xFF;
  }

  static void write(long address, int value) {
    UNSAFE.putByte(address, (byte) value);
  }

  private static Unsafe find() {
    try {
      Field instance = Unsafe.class.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      return (Unsafe) instance.get(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
