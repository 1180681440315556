package programs.killed;

import static programs.memory.Raw.UNSAFE;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import javax.management.JMException;
import javax.management.ObjectName;

/** Programs that do not exit in order. A halt runs no hook, and so stands in for a kill. */
public final class Doomed {
  private static final List<ByteBuffer> THUMBNAILS = new ArrayList<>();
  private static final Queue<Long> WINDOW = new ArrayDeque<>();
  private static final int KILLED = 137;

  private Doomed() {}

  public static void main(String[] arguments) throws Exception {
    switch (arguments[0]) {
      case "exit" -> {
        churn(Long.parseLong(arguments[1]));
        Thread.sleep(Long.parseLong(arguments[2]));
        freeTwice();
        return;
      }
      case "fault" -> freeTwice();
      case "grow" -> growTo(Long.parseLong(arguments[1]));
      case "write" -> writeForEver();
      case "abort" -> abort(arguments[1]);
      case "scrape" -> scrape(arguments[1]);
      default -> throw new IllegalArgumentException(arguments[0]);
    }
    Runtime.getRuntime().halt(KILLED);
  }

  private static native void freeTwiceInC();

  private static void abort(String library) {
    System.load(library);
    freeTwiceInC();
  }

  private static void freeTwice() {
    for (int times = 0; times < 3; times++) {
      long block = UNSAFE.allocateMemory(40);
      UNSAFE.freeMemory(block);
      UNSAFE.freeMemory(block);
    }
  }

  /** The way from 60% of the limit up to it takes 800 steps, whatever the JVM itself needs. */
  private static void growTo(long limit) throws IOException, InterruptedException {
    long ballast = Math.max(1, limit * 6 / 10 - resident());
    WINDOW.add(UNSAFE.allocateMemory(ballast));
    UNSAFE.setMemory(WINDOW.element(), ballast, (byte) 1);
    while (resident() < limit) {
      cache((int) (limit / 2000));
      Thread.sleep(10);
    }
  }

  private static void cache(int bytes) {
    THUMBNAILS.add(ByteBuffer.allocateDirect(bytes));
  }

  private static void churn(long blocks) {
    for (long block = 0; block < blocks; block++) {
      WINDOW.add(UNSAFE.allocateMemory(64));
      if (WINDOW.size() > 100) {
        UNSAFE.freeMemory(WINDOW.remove());
      }
    }
  }

  /** Most of its time goes into writing the file, so that is where a kill finds it. */
  private static void writeForEver() throws JMException {
    System.out.println("ready");
    while (true) {
      churn(2000);
      writeFile();
    }
  }

  private static void scrape(String url) throws IOException, JMException {
    cache(1 << 20);
    freeTwice();
    System.out.println(writeFile());
    try (var page = URI.create(url).toURL().openStream()) {
      System.out.println(new String(page.readAllBytes(), StandardCharsets.UTF_8));
    }
  }

  private static Object writeFile() throws JMException {
    return ManagementFactory.getPlatformMBeanServer()
        .invoke(new ObjectName("dev.memwake:type=Memwake"), "writeFile", null, null);
  }

  private static long resident() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith("VmRSS:"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
        .sum();
  }
}
