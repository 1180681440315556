package dev.memwake.analyzer.read;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The headers of a file's chunks, as far as they can be read. The reading proper reports damage.
 */
final class ChunkIndex {
  private ChunkIndex() {}

  static List<ChunkHeader> of(Path path) {
    List<ChunkHeader> headers = new ArrayList<>();
    try {
      addByOffsets(path, headers);
      if (headers.isEmpty()) {
        addByReading(path, headers);
      }
    } catch (IOException damaged) {
      return headers;
    }
    return headers;
  }

  private static void addByOffsets(Path path, List<ChunkHeader> headers) throws IOException {
    try (var file = new RandomAccessFile(path.toFile(), "r")) {
      byte[] bytes = new byte[ChunkHeader.BYTES];
      for (long at = 0; file.length() - at >= bytes.length; ) {
        file.seek(at);
        file.readFully(bytes);
        ChunkHeader header = ChunkHeader.parse(bytes);
        if (!ChunkHeader.hasMagic(bytes)
            || !header.plausible()
            || header.size() > file.length() - at) {
          return;
        }
        headers.add(header);
        at += header.size();
      }
    }
  }

  /** A compressed file has no offsets. */
  private static void addByReading(Path path, List<ChunkHeader> headers) throws IOException {
    try (var file = new ChunkFile(path, gap -> {})) {
      byte[] buffer = {};
      for (ChunkHeader next = file.first(); next != null && next.plausible(); next = file.next()) {
        buffer = file.body(next, buffer);
        headers.add(next);
      }
    }
  }
}
