package programs.library;

import dev.memwake.Block;
import dev.memwake.MemoryError;
import dev.memwake.TrackingAllocator;
import dev.memwake.Zombies;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.locks.LockSupport;

/** Short programs that use the library. */
public final class LibraryUse {

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "hook" -> freeInAHook(args.length > 1);
      case "bugs" -> bugs();
      case "twice" -> bugsInTwoLoaders();
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  static void freeInAHook(boolean callsExit) {
    Block block = TrackingAllocator.create().malloc(8);
    Thread hook =
        new Thread(
            () -> {
              LockSupport.parkNanos(700_000_000);
              block.free();
            });
    hook.setDaemon(callsExit);
    Runtime.getRuntime().addShutdownHook(hook);
    if (callsExit) {
      System.exit(0);
    }
  }

  static void bugs() {
    TrackingAllocator heap = TrackingAllocator.create();
    Block block = heap.realloc(heap.calloc(1, 1), 5);
    block.asByteBuffer().put(4, (byte) 1);
    block.free();
    try {
      block.free();
    } catch (MemoryError e) {
      System.out.println(e.kind());
    }
    heap.malloc(6);
    Zombies.track(Runnable.class, new Thread());
  }

  static void bugsInTwoLoaders() throws Exception {
    bugs();
    URL[] classPath = {home(LibraryUse.class), home(Block.class)};
    new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader())
        .loadClass(LibraryUse.class.getName())
        .getMethod("main", String[].class)
        .invoke(null, (Object) new String[] {"bugs"});
  }

  private static URL home(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }
}
