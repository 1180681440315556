package dev.memwake.analyzer.read;

import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Refusal;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.zip.ZipInputStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.io.IOToolkit;

/** One file as a series of chunks. It reports damage as gaps, and goes on at the next header. */
final class ChunkFile implements Closeable {
  static final long MAX_CHUNK_BYTES = 1L << 30;

  /** Real recordings shrink to between a third and a thirtieth. */
  static final long MAX_EXPANSION = 200;

  private static final long ALWAYS_ALLOWED_BYTES = 256L << 20;

  private final Path path;
  private final Consumer<Gap> gaps;
  private final FileInputStream file;
  private final InputStream in;
  private final long length;
  private final byte[] headerBytes = new byte[ChunkHeader.BYTES];
  private long position;
  private boolean afterUnfinished;

  ChunkFile(Path path, Consumer<Gap> gaps) throws IOException {
    this.path = path;
    this.gaps = gaps;
    boolean piped = path.equals(Recordings.STANDARD_INPUT);
    length = !piped && Files.isRegularFile(path) ? Files.size(path) : -1;
    file = piped ? new FileInputStream(FileDescriptor.in) : new FileInputStream(path.toFile());
    try {
      in = IOToolkit.openUncompressedStream(file);
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /** A pipe can be read only once. */
  boolean canBeReopened() {
    return length >= 0;
  }

  /**
   * The first header, or null if the file is not a recording.
   *
   * @throws EOFException if it is one, but ends inside that header
   */
  @Nullable ChunkHeader first() throws IOException {
    do {
      Arrays.fill(headerBytes, (byte) 1);
      int read = read(headerBytes, 0, ChunkHeader.BYTES);
      if (ChunkHeader.hasMagic(headerBytes)) {
        if (read < ChunkHeader.BYTES) {
          throw new EOFException();
        }
        return ChunkHeader.parse(headerBytes);
      }
    } while (nextZipEntry());
    return null;
  }

  /** The header after the chunk that was last read, or null at the end. */
  @Nullable ChunkHeader next() throws IOException {
    long start = position;
    int read = read(headerBytes, 0, ChunkHeader.BYTES);
    if (read == ChunkHeader.BYTES && atHeader()) {
      return ChunkHeader.parse(headerBytes);
    }
    // A JVM that is killed leaves events behind the size that it last wrote in the header.
    if (read > 0 && !afterUnfinished) {
      if (read < ChunkHeader.BYTES) {
        throw new EOFException();
      }
      gaps.accept(Damage.corrupt(path, start));
    }
    if (read == ChunkHeader.BYTES && slideToHeader()) {
      return ChunkHeader.parse(headerBytes);
    }
    return nextZipEntry() ? first() : null;
  }

  /** Reads the chunk whose header came last, into {@code spare} if that is large enough. */
  byte[] body(ChunkHeader header, byte[] spare) throws IOException {
    afterUnfinished = !header.finished();
    long end = position - ChunkHeader.BYTES + header.size();
    if (isPlainFile() && (end > length || end < 0)) {
      throw new EOFException();
    }
    if (header.size() > MAX_CHUNK_BYTES) {
      throw new Refusal(
          path
              + " has a chunk of more than 1 GiB, which is the limit. Record with"
              + " -XX:FlightRecorderOptions:maxchunksize=12m, or chunksize=100m in async-profiler.");
    }
    checkExpansion(end);
    int size = (int) header.size();
    byte[] bytes = spare.length >= size ? spare : new byte[size];
    System.arraycopy(headerBytes, 0, bytes, 0, ChunkHeader.BYTES);
    if (read(bytes, ChunkHeader.BYTES, size - ChunkHeader.BYTES) < size - ChunkHeader.BYTES) {
      throw new EOFException();
    }
    return bytes;
  }

  /** Steps over the chunk whose header came last, if it can be read from the disk in parts. */
  @Nullable LargeChunk largeChunk(ChunkHeader header) throws IOException {
    long start = position - ChunkHeader.BYTES;
    if (!isPlainFile() || header.size() > Math.min(MAX_CHUNK_BYTES, length - start)) {
      return null;
    }
    LargeChunk chunk = LargeChunk.at(file.getChannel(), start, header, LargeChunk.PART_BYTES);
    if (chunk != null) {
      in.skipNBytes(header.size() - ChunkHeader.BYTES);
      position = start + header.size();
      afterUnfinished = false;
    }
    return chunk;
  }

  /** The bytes read so far, after decompression. */
  long position() {
    return position;
  }

  /** The bytes read so far, as they are on disk. */
  long positionOnDisk() throws IOException {
    return length < 0 ? 0 : file.getChannel().position();
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private boolean isPlainFile() {
    return in instanceof BufferedInputStream && length >= 0;
  }

  private boolean atHeader() {
    return headerBytes[0] == 'F'
        && ChunkHeader.hasMagic(headerBytes)
        && ChunkHeader.parse(headerBytes).plausible();
  }

  private boolean slideToHeader() throws IOException {
    for (int next = in.read(); next >= 0; next = in.read()) {
      checkExpansion(++position);
      // A chunk holds copies of its own header, each after its length.
      boolean copy = headerBytes[0] == ChunkHeader.BYTES;
      System.arraycopy(headerBytes, 1, headerBytes, 0, ChunkHeader.BYTES - 1);
      headerBytes[ChunkHeader.BYTES - 1] = (byte) next;
      if (!copy && atHeader()) {
        return true;
      }
    }
    return false;
  }

  /** JMC opens an archive at its first entry, which may be a folder or one recording of many. */
  private boolean nextZipEntry() throws IOException {
    return in instanceof ZipInputStream zip && zip.getNextEntry() != null;
  }

  private void checkExpansion(long end) {
    if (length >= 0 && end > Math.max(ALWAYS_ALLOWED_BYTES, length * MAX_EXPANSION)) {
      throw new Refusal(
          path
              + " expands to more than 256 MiB and "
              + MAX_EXPANSION
              + " times its size, which is the limit. If it is a real recording, unpack it first.");
    }
  }

  private int read(byte[] bytes, int offset, int count) throws IOException {
    int done = 0;
    // In slices, since FileInputStream copies through a native buffer as large as the request.
    while (done < count) {
      int read = in.read(bytes, offset + done, Math.min(count - done, 1 << 16));
      if (read < 0) {
        break;
      }
      done += read;
    }
    position += done;
    return done;
  }
}
