package programs.handles;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;

/** Frees a guarded block while the heap has no room for the agent's advice. */
public final class JnaFullHeap {
  private static Object[] ballast;

  private JnaFullHeap() {}

  public static void main(String[] args) {
    // Links the native method, which takes heap too.
    Native.free(0);
    // Never closed, since that would be a second free.
    Memory memory = new Memory(64);
    long address = Pointer.nativeValue(memory);
    // A class cannot be looked up once the heap is full.
    System.out.println("filling until " + OutOfMemoryError.class);
    for (int size = 1 << 16; size > 0; size /= 4) {
      try {
        while (true) {
          Object[] more = new Object[size];
          more[0] = ballast;
          ballast = more;
        }
      } catch (OutOfMemoryError full) {
        // A smaller array may still fit.
      }
    }
    Native.free(address);
    ballast = null;
    System.out.println("freed " + memory.size());
    Runtime.getRuntime().halt(0);
  }
}
