package dev.memwake.internal.blackbox;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Chunks that have a true header, and a body that says which chunk it belongs to. */
final class ChunkFiles {
  private ChunkFiles() {}

  static byte[] chunk(long start, int size, int flags) {
    ByteBuffer bytes = ByteBuffer.allocate(size);
    bytes.putInt(0, 0x464C5200).putLong(8, size).putLong(32, start);
    return bytes.put(Chunk.FLAGS_OFFSET, (byte) flags).putLong(size - 8, start).array();
  }

  /** Of a file that must be whole chunks and nothing else. */
  static List<Long> startsIn(Path file) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file));
    List<Long> starts = new ArrayList<>();
    for (int at = 0; at < bytes.limit(); at += (int) bytes.getLong(at + 8)) {
      long start = bytes.getLong(at + 32);
      if (bytes.getLong(at + (int) bytes.getLong(at + 8) - 8) != start) {
        throw new AssertionError("The chunk at " + at + " is torn");
      }
      starts.add(start);
    }
    return starts;
  }
}
