package dev.memwake.agent.source.malloc;

import dev.memwake.internal.Recorder;
import dev.memwake.internal.jfr.Exit;
import dev.memwake.internal.ledger.Gap;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.TimeUnit;

/**
 * Runs the profiler, and now and then swaps its scratch file for a new one and imports the old. A
 * swap is a {@link Pause}, so there are as few as the size of the file allows.
 */
final class Importer {
  /** Reading a file takes about three times its size in heap. */
  private static final long FULL_BYTES = Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 64);

  /** The new file may grow to this while the old is being read. */
  private static final long MOST_BYTES = 3 * FULL_BYTES;

  /** A crash loses what has not been imported. */
  private static final long LONGEST_NANOS = TimeUnit.SECONDS.toNanos(30);

  private static final Gap BEHIND =
      new Gap(
          "malloc-behind",
          "The program called malloc and free faster than Memwake could read of them, so it"
              + " forgot the malloc blocks that were live. Give the JVM a larger heap, or use"
              + " sample=512k.");

  private final Recorder recorder;
  private final Profiler profiler;
  private final long interval;
  private final MallocStacks stacks;
  private final LiveBlocks blocks;
  private final Path folder;
  private boolean hasFolder;
  private Path current;
  private Path previous;
  private boolean running;
  private long startedAt;

  Importer(Recorder recorder, Profiler profiler, Path folder) {
    this.recorder = recorder;
    this.profiler = profiler;
    this.interval = recorder.settings().sample();
    this.stacks = new MallocStacks(recorder.ledger().stacks());
    this.blocks = new LiveBlocks(recorder.ledger(), interval);
    this.folder = folder;
    this.current = folder.resolve("a.jfr");
    this.previous = folder.resolve("b.jfr");
    current.toFile().deleteOnExit();
    previous.toFile().deleteOnExit();
  }

  void start() throws Throwable {
    if (!hasFolder) {
      // This fails if someone else has taken the name.
      Files.createDirectory(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      hasFolder = true;
    }
    if (!running) {
      profiler.start(current, interval);
      running = true;
      startedAt = System.nanoTime();
    }
  }

  /** Ends the tracking of every block, since no free will be seen. */
  void stop() throws Throwable {
    try {
      pause();
    } finally {
      blocks.clear();
      if (hasFolder) {
        hasFolder = false;
        Files.deleteIfExists(current);
        Files.deleteIfExists(previous);
        Files.deleteIfExists(folder);
      }
    }
  }

  void importIfDue() throws Throwable {
    // During the exit, the import for the verdict is about to come.
    if (current.toFile().length() >= (Exit.hasBegun() ? MOST_BYTES : FULL_BYTES)) {
      importNow(Pause.Reason.FULL);
    } else {
      importIfOlderThan(LONGEST_NANOS);
    }
  }

  void importIfOlderThan(long nanos) throws Throwable {
    if (System.nanoTime() - startedAt >= nanos) {
      importNow(Pause.Reason.ROUTINE);
    }
  }

  void importForVerdicts(boolean exiting) throws Throwable {
    importNow(exiting ? Pause.Reason.EXIT : Pause.Reason.ROUTINE);
  }

  private void importNow(Pause.Reason reason) throws Throwable {
    if (!running) {
      return;
    }
    profiler.requireNoOther();
    Path full = current;
    pause();
    Pause pause = new Pause(System.nanoTime(), reason);
    current = previous;
    previous = full;
    start();
    blocks.replay(MallocEvents.read(full, stacks, this::pauseIfOverfull), pause);
    Files.delete(full);
    if (!running) {
      recorder.ledger().openGap(BEHIND);
      stop();
      start();
    }
  }

  private void pauseIfOverfull() throws Throwable {
    if (current.toFile().length() >= MOST_BYTES) {
      pause();
    }
  }

  private void pause() throws Throwable {
    if (running) {
      running = false;
      profiler.stop();
    }
  }
}
