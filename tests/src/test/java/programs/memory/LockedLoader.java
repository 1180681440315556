package programs.memory;

import static programs.memory.Raw.UNSAFE;

import java.lang.ref.Cleaner;
import java.net.URL;
import java.net.URLClassLoader;

/** Exits while it holds the lock of a loader that has yet to load a cleaner's field's type. */
public final class LockedLoader {
  static final Object OWNER = new Object();

  static final class NeverLoaded {}

  public static final class Action implements Runnable {
    NeverLoaded field;

    @Override
    public void run() {}
  }

  public static void main(String[] args) throws Exception {
    URL[] path = {LockedLoader.class.getProtectionDomain().getCodeSource().getLocation()};
    // A subclass is not parallel capable, so it locks itself for each class.
    ClassLoader loader = new URLClassLoader(path, null) {};
    Class<?> action = loader.loadClass(Action.class.getName());
    Cleaner.create().register(OWNER, (Runnable) action.getConstructor().newInstance());
    lose();
    synchronized (loader) {
      System.exit(0);
    }
  }

  static void lose() {
    UNSAFE.allocateMemory(1);
  }
}
