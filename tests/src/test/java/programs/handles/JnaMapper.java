package programs.handles;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLong;
import com.sun.jna.Pointer;

/** Maps three regions through JNA, and unmaps one. A second call on that one is no fault. */
public final class JnaMapper {
  private static final C LIBC = Native.load("c", C.class);
  private static final NativeLong SIZE = new NativeLong(1 << 16);

  /** Part of the C library. */
  public interface C extends Library {
    Pointer mmap(Pointer hint, NativeLong length, int protection, int flags, int file, long offset);

    int munmap(Pointer address, NativeLong length);
  }

  private JnaMapper() {}

  public static void main(String[] args) {
    Pointer last = null;
    for (int i = 0; i < 3; i++) {
      last = region();
    }
    LIBC.munmap(last, SIZE);
    LIBC.munmap(last, new NativeLong(0));
  }

  private static Pointer region() {
    return LIBC.mmap(null, SIZE, 3, 0x22, -1, 0);
  }
}
