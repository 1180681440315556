package programs.harm;

import static programs.memory.Raw.UNSAFE;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.Deflater;
import jdk.jfr.FlightRecorder;

/** Correct programs that a search for holders must not harm. The argument says which. */
public final class Searched {
  private static final List<Object> KEPT = new ArrayList<>();

  private Searched() {}

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "fullHeap" -> fillTheHeap();
      case "overrides" -> startThreadsWithOverrides();
      case "lock" -> watchADump();
      default -> runGeneratedClasses();
    }
  }

  /** Each element has a neighbour that is of another class, so a search must remember them all. */
  private static void fillTheHeap() {
    KEPT.add(new Deflater());
    UNSAFE.allocateMemory(1);
    Object chain = null;
    for (int link = 0; link < 400_000; link++) {
      chain = Map.entry(new Object[] {KEPT}, chain == null ? "" : Optional.of(chain));
    }
    KEPT.add(chain);
    System.gc();
    Runtime runtime = Runtime.getRuntime();
    while (runtime.totalMemory() - runtime.freeMemory() < 0.93 * runtime.maxMemory()) {
      KEPT.add(new byte[4000]);
    }
  }

  private static void startThreadsWithOverrides() throws InterruptedException {
    CountDownLatch started = new CountDownLatch(200);
    AtomicBoolean ended = new AtomicBoolean();
    while (KEPT.size() < 200) {
      Thread thread =
          new Thread() {
            @Override
            public void run() {
              long block = UNSAFE.allocateMemory(1);
              started.countDown();
              new Semaphore(0).acquireUninterruptibly();
              UNSAFE.freeMemory(block);
            }

            @Override
            public StackTraceElement[] getStackTrace() {
              System.out.println("getStackTrace was run");
              return super.getStackTrace();
            }

            @Override
            public int hashCode() {
              System.out.print(ended.get() ? "hashCode was run\n" : "");
              return 0;
            }

            @Override
            public boolean equals(Object other) {
              return this == other;
            }
          };
      KEPT.add(thread);
      thread.setDaemon(true);
      thread.start();
    }
    started.await();
    ended.set(true);
  }

  /** Prints the monitors that a dumping thread has while it judges. */
  private static void watchADump() throws InterruptedException {
    Thread loser = new Thread(() -> UNSAFE.allocateMemory(1));
    loser.start();
    loser.join();
    while (true) {
      Thread dumper = new Thread(Searched::dump);
      dumper.start();
      while (dumper.isAlive()) {
        for (ThreadInfo thread : ManagementFactory.getThreadMXBean().dumpAllThreads(true, false)) {
          if (Arrays.toString(thread.getStackTrace()).contains("Assessment")) {
            System.out.println("judging with " + Arrays.toString(thread.getLockedMonitors()));
            dumper.join();
            return;
          }
        }
        Thread.sleep(10);
      }
    }
  }

  private static void dump() {
    try {
      FlightRecorder.getFlightRecorder().getRecordings().get(0).dump(Path.of("dump.jfr"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Prints the heap that stays taken for each class that has been unloaded. */
  private static void runGeneratedClasses() throws Exception {
    int classes = 6000;
    byte[] file;
    try (InputStream in = Searched.class.getResourceAsStream("Searched$Script0000.class")) {
      file = in.readAllBytes();
    }
    long before = 0;
    for (int number = 1; number <= 1000 + classes; number++) {
      if (number == 1000) {
        before = heapInUse();
      }
      String code =
          new String(file, StandardCharsets.ISO_8859_1)
              .replace("Script0000", "Script%04d".formatted(number));
      ((Runnable) new ScriptLoader().define(code).getConstructor().newInstance()).run();
    }
    long each = Long.MAX_VALUE;
    for (int second = 0; second < 30 && each > 400; second++) {
      each = (heapInUse() - before) / classes;
    }
    System.out.println(each);
  }

  private static long heapInUse() throws InterruptedException {
    System.gc();
    Thread.sleep(1000);
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  public static final class Script0000 implements Runnable {
    @Override
    public void run() {
      UNSAFE.freeMemory(UNSAFE.allocateMemory(1));
    }
  }

  private static final class ScriptLoader extends ClassLoader {
    Class<?> define(String code) {
      return defineClass(null, code.getBytes(StandardCharsets.ISO_8859_1), 0, code.length());
    }
  }
}
