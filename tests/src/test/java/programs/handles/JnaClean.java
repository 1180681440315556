package programs.handles;

import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.StringArray;
import com.sun.jna.Structure;
import com.sun.jna.ptr.LongByReference;
import java.lang.reflect.Field;
import sun.misc.Unsafe;

public final class JnaClean {
  static final ThreadLocal<Memory> SCRATCH = ThreadLocal.withInitial(() -> new Memory(64));

  public interface C extends Library {
    int strlen(String text);

    long time(LongByReference seconds);

    int gettimeofday(Time time, Pointer zone);
  }

  @Structure.FieldOrder({"seconds", "micros"})
  public static final class Time extends Structure {
    public long seconds;
    public long micros;
  }

  public static void main(String[] args) throws Exception {
    C c = Native.load("c", C.class);
    for (int i = 0; i < 100; i++) {
      c.strlen("text " + i);
      c.time(new LongByReference());
      c.gettimeofday(new Time(), null);
      Native.free(Native.malloc(1 << 20));
    }
    new StringArray(new String[] {"ls", "-l"}).getPointer(0);
    Native.free(0);
    SCRATCH.get().clear();
    Memory memory = new Memory(32);
    memory.share(8).setInt(0, 1);
    // Before 5.12 there is no close(), and the collector is the only way.
    if ((Object) memory instanceof AutoCloseable closeable) {
      closeable.close();
      closeable.close();
    }
    System.out.println(memory.size() + " " + memory.valid());

    Field unsafe = Unsafe.class.getDeclaredField("theUnsafe");
    unsafe.setAccessible(true);
    Native.free(((Unsafe) unsafe.get(null)).allocateMemory(10));
    Collector.collect();
  }
}
