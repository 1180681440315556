package dev.memwake.agent.source.malloc;

import dev.memwake.internal.Recorder;
import dev.memwake.internal.heap.UnsafeMemory;
import dev.memwake.internal.jfr.Exit;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.search.NativeReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;

/**
 * Runs the profiler, and now and then swaps its scratch file for a new one and imports the old. The
 * profiler sees nothing during a swap, so there are as few as the size of the file allows.
 */
final class Importer {
  private static final long FULL_BYTES = 16 << 20;

  /** The import is behind if the new file grows to this while the old is being read. */
  private static final long BEHIND_BYTES = 2 * FULL_BYTES;

  /** At this size the profiler waits for the import, since no interval spares it the frees. */
  private static final long MOST_BYTES = 4 * FULL_BYTES;

  /** Threads that are still busy must not hold up the exit. */
  private static final long MOST_BYTES_AT_EXIT = 4 << 20;

  /** The profiler has reserved this much once it has some 750,000 frames. */
  private static final long FULL_BYTES_OF_STACKS = 24 << 20;

  /** A crash loses what has not been imported. */
  private static final long LONGEST_NANOS = TimeUnit.SECONDS.toNanos(30);

  private static final Gap PAUSED =
      new Gap(
          "malloc-paused",
          "The profiler changed its file while the program was busy with malloc, and missed the calls"
              + " of that moment. Counts of malloc blocks may be too low.",
          false);

  private static final Gap COARSER =
      new Gap(
          "malloc-sampled",
          "The program called malloc and free faster than Memwake could read of them, so for a"
              + " time it sampled more coarsely. Figures from then are estimates.",
          false);

  private static final Gap BEHIND =
      new Gap(
          "malloc-behind",
          "The program called free faster than Memwake could read of it, so malloc went unwatched"
              + " for over a tenth of the time. Its figures may be too low.");

  private final Recorder recorder;
  private final Profiler profiler;
  private final LiveBlocks blocks;
  private final Path folder;
  private boolean hasFolder;
  private Path current;
  private Path previous;
  private SamplingInterval sampling = new SamplingInterval(0);
  private long watchingSince;
  private long unwatchedNanos;
  private boolean exiting;
  private boolean automatic;

  // Of the current file.
  private boolean running;
  private long interval;
  private long startedAt;
  private long stoppedAt;
  private long lengthLastSeen;

  Importer(Recorder recorder, Profiler profiler, Path folder) {
    this.recorder = recorder;
    this.profiler = profiler;
    this.blocks = new LiveBlocks(recorder.ledger());
    this.folder = folder;
    this.current = folder.resolve("a.jfr");
    this.previous = folder.resolve("b.jfr");
    current.toFile().deleteOnExit();
    previous.toFile().deleteOnExit();
  }

  /**
   * Begins to track one malloc in so many bytes, or all for zero, unless it has begun.
   *
   * @param unasked whether it is only because the process grows. Then it samples, and neither its
   *     blocks nor its gaps can decide a verdict by themselves.
   */
  void start(long askedInterval, boolean unasked) throws IOException {
    if (!hasFolder) {
      // This fails if someone else has taken the name.
      Files.createDirectory(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      hasFolder = true;
      automatic = unasked;
      sampling =
          new SamplingInterval(
              unasked ? Math.max(askedInterval, SamplingInterval.SPARSE) : askedInterval);
      watchingSince = System.nanoTime();
      unwatchedNanos = 0;
      exiting = false;
      resume();
    }
  }

  /** Ends the tracking of every block, since no free will be seen. */
  void stop() throws IOException {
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
    if (exiting) {
      pauseIfOverfull();
    } else if (hasFolder && isFull()) {
      recorder.ledger().gaps().open(PAUSED);
      importNow(true);
    } else {
      importIfOlderThan(LONGEST_NANOS);
    }
  }

  void importIfOlderThan(long nanos) throws Throwable {
    if (System.nanoTime() - startedAt >= nanos) {
      importNow(false);
    }
  }

  /** At exit it is called again after each search, for what other threads freed meanwhile. */
  void importForVerdicts(boolean atExit) throws Throwable {
    exiting = atExit;
    importNow(false);
  }

  private boolean isFull() {
    long length = current.toFile().length();
    boolean grew = length != lengthLastSeen;
    lengthLastSeen = length;
    // During the shutdown, the import for the verdict is about to come.
    return length >= (Exit.hasBegun() ? BEHIND_BYTES : FULL_BYTES)
        || (grew && profiler.bytesOfStacks() >= FULL_BYTES_OF_STACKS);
  }

  private void importNow(boolean full) throws Throwable {
    if (!hasFolder) {
      return;
    }
    profiler.requireNoOther();
    boolean waited = !running;
    if (waited && !exiting) {
      unwatchedNanos += System.nanoTime() - stoppedAt;
    }
    pause();
    var session = new LiveBlocks.Session(interval, stoppedAt, full || waited, automatic);
    sampling.noteFile(full, stoppedAt);
    swapFiles();
    resume();
    read(previous, session);
    if (!exiting) {
      keepUp();
    }
  }

  private void keepUp() {
    long now = System.nanoTime();
    if (current.toFile().length() >= BEHIND_BYTES) {
      sampling.coarsen(now);
      recorder.ledger().gaps().open(COARSER);
    }
    if (10 * unwatchedNanos > now - watchingSince) {
      openGap(BEHIND);
    } else {
      recorder.ledger().gaps().close(BEHIND);
    }
  }

  private void read(Path path, LiveBlocks.Session session) throws IOException {
    try (ProfilerFile file = new ProfilerFile(path, this::pauseIfOverfull);
        NativeReader memory = new NativeReader()) {
      blocks.replay(file, session, allocatorIn(memory));
    } catch (IOException | UncheckedIOException failure) {
      blocks.noteLostFile();
      openGap(unread(failure));
    }
    // A forked process may still write to it, so the next file must be a new one.
    Files.deleteIfExists(path);
  }

  private void openGap(Gap gap) {
    recorder.ledger().gaps().open(automatic ? new Gap(gap.code(), gap.message(), false) : gap);
  }

  private static ChunkState.Reader allocatorIn(NativeReader memory) {
    LongUnaryOperator wordAt =
        address -> {
          try {
            return memory.wordAt(address).orElse(0);
          } catch (IOException failure) {
            throw new UncheckedIOException(failure);
          }
        };
    return GlibcChunks.probe(wordAt, UnsafeMemory::allocate, UnsafeMemory::free);
  }

  private static Gap unread(Exception failure) {
    return new Gap(
        "malloc-unread",
        "A file of the profiler's could not be read ("
            + failure.getMessage()
            + "), so some mallocs were missed. Check that java.io.tmpdir has room.");
  }

  private void swapFiles() {
    Path finished = current;
    current = previous;
    previous = finished;
  }

  private void resume() {
    interval = sampling.bytes();
    profiler.start(current, interval);
    running = true;
    startedAt = System.nanoTime();
  }

  private void pauseIfOverfull() {
    if (running && current.toFile().length() >= (exiting ? MOST_BYTES_AT_EXIT : MOST_BYTES)) {
      pause();
    }
  }

  private void pause() {
    if (running) {
      running = false;
      stoppedAt = System.nanoTime();
      profiler.stop();
    }
  }
}
