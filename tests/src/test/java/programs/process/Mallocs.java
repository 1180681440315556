package programs.process;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.zip.Deflater;
import jdk.jfr.FlightRecorder;
import programs.memory.Raw;

/** Uses a small JNI library, rightly and wrongly. The arguments are its file and what to do. */
public final class Mallocs {
  private static final List<Long> SESSIONS = new ArrayList<>();
  private static final List<Deflater> CODECS = new ArrayList<>();
  private static long engine;

  private Mallocs() {}

  public static void main(String[] args) throws Exception {
    System.load(args[0]);
    setUp();
    switch (args[1]) {
      case "exit" -> leaveBlocks();
      case "grow" -> grow();
      case "sample" -> leakMuch();
      case "unseen" -> freePastTheProfiler();
      case "strain" -> strainTheImport();
      default -> flood();
    }
  }

  private static void leaveBlocks() throws InterruptedException {
    openEngine();
    for (int id = 0; id < 200; id++) {
      convert(id);
      useCaches(id);
      if (id % 10 == 0) {
        keepSession();
        keepCodec();
        loseUnsafeBlock();
      }
      Thread.sleep(1);
    }
    // While this thread, and so its thread-local cache, is still there.
    System.exit(0);
  }

  private static void convert(int id) {
    encode(5000, id % 10 == 3);
  }

  private static void useCaches(int id) {
    lookUp(id);
    lookUpInThread(id);
    internName(id);
    append(engine);
  }

  private static void openEngine() {
    engine = open();
  }

  private static void keepSession() {
    SESSIONS.add(open());
  }

  private static void keepCodec() {
    CODECS.add(new Deflater());
    CODECS.get(CODECS.size() - 1).setInput(new byte[1]);
  }

  private static void loseUnsafeBlock() {
    Raw.UNSAFE.allocateMemory(64);
  }

  private static void grow() throws Exception {
    Random random = new Random(1);
    Rounds.run(
        round -> {
          convert(3);
          replaceInCache(random.nextInt(64));
        });
    try (var dump = FlightRecorder.getFlightRecorder().getRecordings().get(0)) {
      dump.dump(Path.of("dump.jfr"));
    }
  }

  private static void replaceInCache(int slot) {
    replace(slot);
  }

  private static void leakMuch() {
    for (int call = 0; call < 4000; call++) {
      encode(5000, true);
    }
  }

  private static void freePastTheProfiler() throws InterruptedException {
    List<Integer> indexes = new ArrayList<>();
    for (int index = 0; index < 400; index++) {
      indexes.add(index);
      fillBatch(index);
      convert(index);
      Thread.sleep(1);
    }
    Collections.shuffle(indexes, new Random(1));
    indexes.forEach(Mallocs::freeUnseen);
  }

  /** Loses more blocks than the heap has room for, forks, and mallocs under many deep stacks. */
  private static void strainTheImport() {
    loseMany();
    for (int path = 0; path < 6000; path++) {
      descend(path, 200);
      if (path % 1000 == 0) {
        forkWorker();
      }
    }
  }

  private static void descend(int path, int depth) {
    if (depth == 0) {
      encode(100, false);
    } else if ((path & 1) == 0) {
      descend(path >> 1, depth - 1);
    } else {
      descend(path / 2, depth - 1);
    }
  }

  private static void loseMany() {
    for (int call = 0; call < 200_000; call++) {
      encode(200, true);
    }
  }

  /** Prints the most bytes that the agent's scratch folder held. */
  private static void flood() throws InterruptedException {
    long most = 0;
    for (int round = 0; round < 150; round++) {
      churn(6000);
      most = Math.max(most, scratchBytes());
      Thread.sleep(20);
    }
    System.out.println(most);
  }

  private static long scratchBytes() {
    return Arrays.stream(new File(System.getProperty("java.io.tmpdir")).listFiles())
        .filter(folder -> folder.getName().startsWith("memwake-"))
        .flatMap(folder -> Arrays.stream(folder.listFiles()))
        .mapToLong(File::length)
        .sum();
  }

  private static native void setUp();

  private static native void encode(int size, boolean fails);

  private static native void lookUp(int key);

  private static native void lookUpInThread(int key);

  private static native void internName(int key);

  private static native void replace(int slot);

  private static native long open();

  private static native void append(long parent);

  private static native void churn(int count);

  private static native void fillBatch(int index);

  private static native void freeUnseen(int index);

  private static native void forkWorker();
}
