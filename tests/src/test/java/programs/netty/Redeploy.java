package programs.netty;

import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.io.File;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs an application that has its own Netty, and prints whether its loader can be collected. */
public final class Redeploy implements Runnable {
  public static void main(String[] args) throws Exception {
    Reference<ClassLoader> loader = deploy();
    for (int round = 0; round < 20 && !loader.refersTo(null); round++) {
      System.gc();
      Thread.sleep(50);
    }
    System.out.println(loader.refersTo(null) ? "unloaded" : "kept");
  }

  @Override
  public void run() {
    PooledByteBufAllocator.DEFAULT.directBuffer(100).touch("seen").release();
    PooledByteBufAllocator.DEFAULT.heapBuffer(100).release();
    Unpooled.directBuffer(100).release();
  }

  private static Reference<ClassLoader> deploy() throws Exception {
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    try (var loader = new URLClassLoader(path.toArray(URL[]::new), null)) {
      Object application =
          loader.loadClass(Redeploy.class.getName()).getConstructor().newInstance();
      Thread thread = new Thread((Runnable) application);
      thread.start();
      thread.join();
      return new WeakReference<>(loader);
    }
  }
}
