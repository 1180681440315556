package programs.attach;

import java.lang.reflect.Method;
import java.util.concurrent.locks.LockSupport;

/** Has one large block in an arena, to which it adds small ones until its standard input ends. */
public final class BusyArena {
  public static final long LARGE = 64 << 20;
  private static final int MOST_SMALL = 300_000;

  private static Object arena;

  private BusyArena() {}

  /** By reflection, since tests that are compiled for JDK 17 name this class. */
  public static void main(String[] args) throws Exception {
    Class<?> arenas = Class.forName("java.lang.foreign.Arena");
    Method allocate = arenas.getMethod("allocate", long.class, long.class);
    arena = arenas.getMethod("ofShared").invoke(null);
    allocate.invoke(arena, LARGE, 8);
    Thread adder = new Thread(() -> addSmall(allocate));
    adder.setDaemon(true);
    adder.start();
    System.out.println("ready");
    System.in.readAllBytes();
  }

  private static void addSmall(Method allocate) {
    try {
      for (int block = 0; block < MOST_SMALL; block++) {
        allocate.invoke(arena, 8, 8);
        LockSupport.parkNanos(1);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
