package dev.memwake.analyzer.read;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a chunk on disk into small chunks, since JMC needs all of a chunk in one array and
 * async-profiler's have 100 MB. Each part has the header, the metadata, the constants and a share
 * of the events.
 */
final class LargeChunk {
  static final int PART_BYTES = 24 << 20;

  /** JMC reads the constants again for each part, so they must be a small share of it. */
  private static final int EVENTS_TO_CONSTANTS = 64;

  private static final int SCAN_BYTES = 1 << 16;

  private final FileChannel file;
  private final long start;
  private final ChunkHeader header;
  private final List<Long> partEnds = new ArrayList<>();
  private int metadataBytes;
  private int constantsBytes;

  private LargeChunk(FileChannel file, long start, ChunkHeader header) {
    this.file = file;
    this.start = start;
    this.header = header;
  }

  /** Null if the chunk at {@code start} is best read whole, which also reports any damage. */
  static @Nullable LargeChunk at(FileChannel file, long start, ChunkHeader header, int partBytes)
      throws IOException {
    var chunk = new LargeChunk(file, start, header);
    return header.size() > partBytes && header.finished() && chunk.plan(partBytes) ? chunk : null;
  }

  /** Gives every part to the parser. Returns whether it could read them all. */
  boolean parse(BiPredicate<byte[], ChunkHeader> parser) throws IOException {
    int constantsAt = ChunkHeader.BYTES + metadataBytes;
    int eventsAt = constantsAt + constantsBytes;
    byte[] bytes = new byte[eventsAt + longestPart()];
    read(0, bytes, 0, ChunkHeader.BYTES);
    read(header.metadataOffset(), bytes, ChunkHeader.BYTES, metadataBytes);
    read(header.constantsOffset(), bytes, constantsAt, constantsBytes);
    boolean whole = true;
    long from = ChunkHeader.BYTES;
    for (long end : partEnds) {
      int count = (int) (end - from);
      read(from, bytes, eventsAt, count);
      ChunkHeader.setLayout(bytes, eventsAt + count, constantsAt, ChunkHeader.BYTES);
      whole &= parser.test(bytes, ChunkHeader.parse(bytes));
      from = end;
    }
    return whole;
  }

  private boolean plan(int partBytes) throws IOException {
    byte[] window = new byte[SCAN_BYTES];
    long metadata = scan(header.metadataOffset(), window).metadataSize();
    long constants = scan(header.constantsOffset(), window).soleConstantsSize();
    long length = Math.max(partBytes, constants * EVENTS_TO_CONSTANTS);
    if (metadata <= 0 || constants <= 0 || metadata > partBytes || length > header.size() / 2) {
      return false;
    }
    metadataBytes = (int) metadata;
    constantsBytes = (int) constants;
    long offset = ChunkHeader.BYTES;
    long partStart = offset;
    while (offset < header.size()) {
      long events = scan(offset, window).skipEvents(0, header.size() - offset);
      if (events <= 0) {
        return false;
      }
      offset += events;
      if (offset - partStart >= length || offset == header.size()) {
        partEnds.add(offset);
        partStart = offset;
      }
    }
    return header.metadataOffset() + metadata <= offset
        && header.constantsOffset() + constants <= offset;
  }

  private int longestPart() {
    long longest = 0;
    long from = ChunkHeader.BYTES;
    for (long end : partEnds) {
      longest = Math.max(longest, end - from);
      from = end;
    }
    return (int) longest;
  }

  private Framing scan(long offset, byte[] window) throws IOException {
    boolean inside = offset >= ChunkHeader.BYTES && offset < header.size();
    int count = inside ? (int) Math.min(window.length, header.size() - offset) : 0;
    read(offset, window, 0, count);
    return new Framing(window, count, header);
  }

  private void read(long offset, byte[] bytes, int at, int count) throws IOException {
    // In slices, since a channel copies through a native buffer as large as the request.
    for (int done = 0; done < count; ) {
      var slice = ByteBuffer.wrap(bytes, at + done, Math.min(count - done, SCAN_BYTES));
      int read = file.read(slice, start + offset + done);
      if (read < 0) {
        throw new EOFException();
      }
      done += read;
    }
  }
}
