package programs.harm;

import static programs.memory.Raw.UNSAFE;
import static programs.memory.Raw.require;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.zip.GZIPOutputStream;
import java.util.zip.Inflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;

/** Correct programs that strain an agent. Each fails if it is treated differently under one. */
public final class Strain {
  private static Object[] hog;

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "full-heap" -> releaseWithAFullHeap();
      case "crowded-heap" -> fillMostOfTheHeap();
      case "hook-waits" -> waitForTheRecordingInAHook();
      case "late-stop" -> exitWhileARecordingStops();
      case "large" -> useLargeBlocksSparsely();
      case "jni-free" -> freeInC(args[1]);
      case "flood" -> flood();
      case "many-stacks" -> allocateFromManyStacks();
      case "broken-sink" -> compressIntoABrokenSink();
      case "secret" -> overflowWithASecret();
      default -> ByteBuffer.allocateDirect(1);
    }
    System.out.println("done");
  }

  static void releaseWithAFullHeap() {
    // Without the agent too, the first of each links code, which takes heap.
    UNSAFE.freeMemory(UNSAFE.allocateMemory(1));
    new Inflater().end();
    long block = UNSAFE.allocateMemory(64);
    Inflater inflater = new Inflater();
    for (int length = 1 << 16; length > 0; length /= 16) {
      hoard(length);
    }
    UNSAFE.freeMemory(block);
    inflater.end();
    hog = null;
  }

  static void exitWhileARecordingStops() throws Exception {
    hog = new Object[] {ByteBuffer.allocateDirect(1)};
    Recording timed = new Recording();
    timed.setDestination(Path.of("run.jfr"));
    timed.setDuration(Duration.ofMillis(200));
    timed.start();
    ByteBuffer.allocateDirect(1);
    for (int wait = 0; wait < 2000 && !isAnyThreadIn("closeChunk"); wait++) {
      Thread.sleep(1);
    }
  }

  private static boolean isAnyThreadIn(String method) {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Arrays::stream)
        .anyMatch(frame -> frame.getMethodName().equals(method));
  }

  private static void hoard(int length) {
    try {
      while (true) {
        Object[] more = new Object[length];
        more[0] = hog;
        hog = more;
      }
    } catch (OutOfMemoryError full) {
      // Smaller pieces may still fit.
    }
  }

  /** The blocks come first, while there is room, and the program needs that room afterwards. */
  static void fillMostOfTheHeap() {
    long[] blocks = new long[300_000];
    Arrays.setAll(blocks, i -> UNSAFE.allocateMemory(16));
    hog = new Object[40 * 128];
    Arrays.setAll(hog, i -> new byte[8 * 1024 - 16]);
    Arrays.stream(blocks).forEach(UNSAFE::freeMemory);
    hog = null;
  }

  static void waitForTheRecordingInAHook() {
    UNSAFE.freeMemory(UNSAFE.allocateMemory(1));
    Semaphore ended = new Semaphore(0);
    FlightRecorder.addListener(
        new FlightRecorderListener() {
          @Override
          public void recordingStateChanged(Recording recording) {
            ended.release(recording.getState() == RecordingState.STOPPED ? 1 : 0);
          }
        });
    Runtime.getRuntime().addShutdownHook(new Thread(ended::acquireUninterruptibly));
  }

  /** Counts page faults, which unlike time do not depend on how busy the machine is. */
  static void useLargeBlocksSparsely() throws IOException {
    long before = pageFaults();
    long table = UNSAFE.allocateMemory(256 << 20);
    UNSAFE.putLong(table + (100 << 20), 42);
    table = UNSAFE.reallocateMemory(table, 512 << 20);
    require(UNSAFE.getLong(table + (100 << 20)) == 42, "a reallocation keeps the contents");
    UNSAFE.freeMemory(table);
    for (int request = 0; request < 200; request++) {
      long scratch = UNSAFE.allocateMemory(40 << 20);
      UNSAFE.putLong(scratch, request);
      UNSAFE.freeMemory(scratch);
    }
    long log = 0;
    for (long size = 0; size < 32 << 20; size += 16 << 10) {
      log = UNSAFE.reallocateMemory(log, size + (16 << 10));
      UNSAFE.putLong(log + size, size);
    }
    require(UNSAFE.getLong(log + (16 << 10)) == 16 << 10, "growth keeps the contents");
    UNSAFE.freeMemory(log);
    long faults = pageFaults() - before;
    require(faults < 50_000, "untouched pages stay so, but there were " + faults + " faults");
  }

  private static long pageFaults() throws IOException {
    String stat = Files.readString(Path.of("/proc/thread-self/stat"));
    return Long.parseLong(stat.substring(stat.lastIndexOf(')') + 2).split(" ")[7]);
  }

  static native void consume(long block);

  static void freeInC(String library) {
    System.load(library);
    for (int i = 0; i < 1000; i++) {
      consume(UNSAFE.reallocateMemory(UNSAFE.allocateMemory(500), 1000));
    }
  }

  static void flood() {
    for (int i = 0; i < 1_500_000; i++) {
      UNSAFE.freeMemory(UNSAFE.allocateMemory(8));
    }
  }

  static void allocateFromManyStacks() throws InterruptedException {
    List<ByteBuffer> kept = new ArrayList<>();
    for (int path = 0; path < 27_000; path++) {
      kept.add(descendThroughTheFirstOfTwoMethodsWithLongNames(path % 8192, 13));
      Thread.sleep(path % 9 == 0 ? 1 : 0);
    }
    hog = kept.toArray();
  }

  private static ByteBuffer descendThroughTheFirstOfTwoMethodsWithLongNames(int path, int depth) {
    if (depth == 0) {
      return ByteBuffer.allocateDirect(8);
    }
    return path % 2 == 0
        ? descendThroughTheFirstOfTwoMethodsWithLongNames(path / 2, depth - 1)
        : descendThroughTheSecondOfTwoMethodsWithLongNames(path / 2, depth - 1);
  }

  private static ByteBuffer descendThroughTheSecondOfTwoMethodsWithLongNames(int path, int depth) {
    return descendThroughTheFirstOfTwoMethodsWithLongNames(path, depth);
  }

  /** The sink fails at each point in turn, as when a client goes away. */
  static void compressIntoABrokenSink() {
    byte[] body = new byte[5000];
    new Random(1).nextBytes(body);
    for (int room = 50; room < 5300; room += 50) {
      try (ZipOutputStream zip = new ZipOutputStream(sinkWithRoomFor(room))) {
        zip.putNextEntry(new ZipEntry("a"));
        zip.write(body);
        zip.closeEntry();
      } catch (IOException gone) {
        // The client has gone.
      }
      try (GZIPOutputStream gzip = new GZIPOutputStream(sinkWithRoomFor(room), true)) {
        gzip.write(body);
        gzip.finish();
      } catch (IOException gone) {
        // The client has gone.
      }
    }
  }

  private static OutputStream sinkWithRoomFor(int bytes) {
    return new OutputStream() {
      private int room = bytes;

      @Override
      public void write(int b) throws IOException {
        if (room-- <= 0) {
          throw new IOException("Broken pipe");
        }
      }
    };
  }

  /** A view of the block is not checked, so the bytes are found in the guard. */
  static void overflowWithASecret() throws ReflectiveOperationException {
    ByteBuffer field = ByteBuffer.allocateDirect(4);
    for (String bound : List.of("capacity", "limit")) {
      UNSAFE.putInt(field, UNSAFE.objectFieldOffset(Buffer.class.getDeclaredField(bound)), 16);
    }
    field.put((System.getenv("PASSWORD") + "\0").getBytes(StandardCharsets.US_ASCII));
    UNSAFE.invokeCleaner(field);
  }
}
