package dev.memwake.internal.blackbox;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A finished chunk of a recording, at its place in a file.
 *
 * @param start nanoseconds since the epoch, which JFR keeps unique
 */
record Chunk(Path file, long offset, long size, long start, int flags) {
  static final int FLAGS_OFFSET = 67;

  /** JFR's flag for the chunk that ends a recording. */
  static final int FINAL = 2;

  private static final int HEADER_BYTES = 68;
  private static final int MAGIC = 0x464C5200; // FLR\0

  /** Null unless a whole chunk is there. */
  static @Nullable Chunk at(Path file, long offset) {
    try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
      byte[] bytes = new byte[HEADER_BYTES];
      in.seek(offset);
      in.readFully(bytes);
      ByteBuffer header = ByteBuffer.wrap(bytes);
      long size = header.getLong(8);
      return header.getInt(0) == MAGIC && size >= HEADER_BYTES && size <= in.length() - offset
          ? new Chunk(file, offset, size, header.getLong(32), header.get(FLAGS_OFFSET))
          : null;
    } catch (IOException missing) {
      return null;
    }
  }

  /** Whether the file has a recording that was never brought to its end. */
  static boolean isUnended(Path file) {
    Chunk last = null;
    for (Chunk next = at(file, 0); next != null; next = at(file, next.end())) {
      last = next;
    }
    return last != null && (last.flags & FINAL) == 0;
  }

  long end() {
    return offset + size;
  }

  Chunk movedTo(Path otherFile, long otherOffset) {
    return new Chunk(otherFile, otherOffset, size, start, flags);
  }

  void copyTo(RandomAccessFile out) throws IOException {
    try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
      in.seek(offset);
      byte[] buffer = new byte[1 << 16];
      for (long left = size; left > 0; left -= buffer.length) {
        int length = (int) Math.min(left, buffer.length);
        in.readFully(buffer, 0, length);
        out.write(buffer, 0, length);
      }
    }
  }
}
