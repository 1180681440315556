package programs.recording;

import sun.misc.Unsafe;

/** Raw memory, as programs really get it. */
final class Raw {
  static final Unsafe UNSAFE = unsafe();

  private Raw() {}

  private static Unsafe unsafe() {
    try {
      var field = Unsafe.class.getDeclaredField("theUnsafe");
      field.setAccessible(true);
      return (Unsafe) field.get(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
