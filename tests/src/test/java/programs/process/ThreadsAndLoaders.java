package programs.process;

import java.lang.ref.SoftReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Piles up threads and class loaders in three ways, beside correct uses that look much alike. */
public final class ThreadsAndLoaders {
  private static final ExecutorService WARMING = Executors.newFixedThreadPool(500);
  private static final List<Thread> KEPT = new ArrayList<>();
  private static final List<Object> LISTENERS = new ArrayList<>();
  private static final List<SoftReference<Object>> CACHE = new ArrayList<>();
  private static final CountDownLatch NEVER = new CountDownLatch(1);

  private ThreadsAndLoaders() {}

  public static void main(String[] args) throws Exception {
    keepThread();
    Rounds.run(
        round -> {
          abandonExecutor();
          abandonThread();
          keepPlugin();
          warmPool();
          joinThread();
          dropPlugin();
          cachePlugin();
          // JDK 17 makes a loader for this.
          Plugin.class.getMethod("toString").invoke(Plugin.INSTANCE);
        });
    System.exit(0);
  }

  private static void abandonExecutor() {
    Executors.newFixedThreadPool(1).execute(() -> {});
  }

  private static void abandonThread() {
    new Thread(ThreadsAndLoaders::poll).start();
  }

  private static void keepThread() {
    KEPT.add(new Thread(ThreadsAndLoaders::poll));
    KEPT.get(0).start();
  }

  private static void warmPool() {
    WARMING.execute(() -> {});
  }

  private static void joinThread() throws InterruptedException {
    Thread thread = new Thread(() -> {});
    thread.start();
    thread.join();
  }

  private static void keepPlugin() throws Exception {
    try (var loader = new URLClassLoader(classPath(), null)) {
      LISTENERS.add(pluginOf(loader));
    }
  }

  private static void dropPlugin() throws Exception {
    try (var loader = new URLClassLoader(classPath(), null)) {
      pluginOf(loader);
    }
  }

  private static void cachePlugin() throws Exception {
    try (var loader = new URLClassLoader(classPath(), null)) {
      CACHE.add(new SoftReference<>(pluginOf(loader)));
    }
  }

  private static Object pluginOf(ClassLoader loader) throws ReflectiveOperationException {
    return loader.loadClass(Plugin.class.getName()).getField("INSTANCE").get(null);
  }

  private static URL[] classPath() {
    return new URL[] {Plugin.class.getProtectionDomain().getCodeSource().getLocation()};
  }

  private static void poll() {
    try {
      NEVER.await();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
