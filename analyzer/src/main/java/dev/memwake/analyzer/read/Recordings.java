package dev.memwake.analyzer.read;

import dev.memwake.analyzer.model.Refusal;
import dev.memwake.analyzer.model.event.ChunkSpan;
import dev.memwake.analyzer.model.event.EventSink;
import dev.memwake.analyzer.read.Inputs.Cursor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** Reads files and folders as one series of chunks, oldest first and each once. */
public final class Recordings {
  public static final Path STANDARD_INPUT = Path.of("-");

  /** Of two copies of a chunk, the longer comes first and so is the one that counts. */
  private static final Comparator<Cursor> OLDEST_FIRST =
      Comparator.comparing(
          Cursor::header,
          Comparator.comparingLong(ChunkHeader::start)
              .thenComparing(Comparator.comparingLong(ChunkHeader::size).reversed()));

  private final EventSink sink;
  private final DoubleConsumer progress;
  private final ChunkParser parser;
  private final Queue<Cursor> queue = new PriorityQueue<>(OLDEST_FIRST);
  private final Set<ChunkHeader.Identity> seen = new HashSet<>();
  private byte[] buffer = new byte[0];
  private long bytesInAll;
  private long bytesDone;

  private Recordings(EventSink sink, DoubleConsumer progress) {
    this.sink = sink;
    this.progress = progress;
    parser = new ChunkParser(sink);
  }

  /**
   * Begins to load the parser on another thread, for a caller that has other things to do first.
   */
  public static void prepare() {
    var thread = new Thread(ChunkParser::load, "load JMC");
    thread.setDaemon(true);
    thread.start();
  }

  /**
   * Sends every event to the sink.
   *
   * @param progress takes the share done, from 0 to 1, after each chunk
   * @throws Refusal if a path is no recording, or is past a limit
   */
  public static void read(List<Path> paths, EventSink sink, DoubleConsumer progress) {
    new Recordings(sink, progress).read(Inputs.find(paths, sink::gap));
  }

  /**
   * When the last chunk ends, in nanoseconds since the epoch.
   *
   * @throws Refusal if a path can be read only once
   */
  public static long endOf(List<Path> paths) {
    for (Path path : paths) {
      if (path.equals(STANDARD_INPUT)
          || (Files.exists(path) && !Files.isRegularFile(path) && !Files.isDirectory(path))) {
        throw new Refusal("--since must read a recording twice. Save it to a file first.");
      }
    }
    return Inputs.find(paths, gap -> {}).stream()
        .flatMap(input -> ChunkIndex.of(input.path()).stream())
        .mapToLong(header -> header.start() + header.duration())
        .max()
        .orElse(0);
  }

  /** Whether this is a file that starts like a recording. */
  public static boolean isRecording(Path path) {
    if (!Files.isRegularFile(path)) {
      return false;
    }
    try (var file = new ChunkFile(path, gap -> {})) {
      return file.first() != null;
    } catch (IOException e) {
      return false;
    }
  }

  private void read(List<Cursor> inputs) {
    for (Cursor input : inputs) {
      if (input.header().version() > ChunkHeader.NEWEST_VERSION) {
        throw new Refusal(
            input.path()
                + " is in version "
                + input.header().version()
                + " of the JFR format, which is newer than this analyzer. Upgrade Memwake.");
      }
      // Version 0 is from Oracle's JDK 7 and 8, which can hold no memory events.
      if (input.header().version() > 0) {
        bytesInAll += input.path().toFile().length();
        queue.add(input);
      }
    }
    try {
      while (!queue.isEmpty()) {
        advance(queue.remove());
      }
    } finally {
      queue.forEach(cursor -> close(cursor.open()));
    }
  }

  /** Reads one chunk, and queues the file again if it has another. */
  private void advance(Cursor cursor) {
    ChunkFile file = cursor.open();
    ChunkHeader next = null;
    try {
      ChunkHeader header = cursor.header();
      long before = 0;
      if (file == null) {
        file = new ChunkFile(cursor.path(), sink::gap);
        // A JVM that is still writing may have changed the header since the first look.
        header = Objects.requireNonNullElse(file.first(), header);
      } else {
        before = file.positionOnDisk();
      }
      readChunk(cursor.path(), file, header);
      next = file.next();
      bytesDone += file.positionOnDisk() - before;
      progress.accept(Math.min(1, bytesDone / (double) Math.max(1, bytesInAll)));
    } catch (IOException e) {
      sink.gap(Damage.of(cursor.path(), file == null ? 0 : file.position(), e));
    } finally {
      if (next == null) {
        close(file);
      } else {
        queue.add(new Cursor(cursor.path(), next, file));
      }
    }
  }

  private void readChunk(Path path, ChunkFile file, ChunkHeader header) throws IOException {
    long offset = file.position() - ChunkHeader.BYTES;
    if (!header.plausible()) {
      sink.gap(Damage.corrupt(path, offset));
      return;
    }
    LargeChunk large = file.largeChunk(header);
    if (large != null) {
      if (seen.add(header.identity())) {
        endChunk(path, offset, header, large.parse(parser::parse));
      }
      return;
    }
    if (buffer.length < header.size()) {
      buffer = new byte[0]; // lets the collector have the old one before the new one is made
    }
    buffer = file.body(header, buffer);
    if (seen.contains(header.identity())) {
      return;
    }
    if (!header.finished() || !header.flushed()) {
      sink.gap(Damage.unfinished(path));
    }
    if (!header.flushed()) {
      return;
    }
    if (!Framing.isSound(buffer, header)) {
      sink.gap(Damage.corrupt(path, offset));
      return;
    }
    seen.add(header.identity());
    endChunk(path, offset, header, parser.parse(buffer, header));
  }

  private void endChunk(Path path, long offset, ChunkHeader header, boolean read) {
    boolean parsed = parser.endChunk() && read;
    if (!parsed) {
      sink.gap(Damage.corrupt(path, offset));
    }
    long end = header.start() + header.duration();
    sink.endChunk(new ChunkSpan(path.toString(), header.start(), end, parsed && header.finished()));
  }

  private static void close(@Nullable ChunkFile file) {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
