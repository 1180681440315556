package demo;

import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** Stands in for native code: it reads and writes wherever it is told to. */
final class RawMemory {
  static final Unsafe UNSAFE = find();

  private RawMemory() {}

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
