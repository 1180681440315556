package dev.memwake.analyzer;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Takes recordings apart at their chunks, and puts them together again. */
final class Chunks {
  static final int SIZE_OFFSET = 8;

  private Chunks() {}

  static List<byte[]> of(Path recording) throws IOException {
    var file = ByteBuffer.wrap(Files.readAllBytes(recording));
    List<byte[]> chunks = new ArrayList<>();
    while (file.hasRemaining()) {
      byte[] chunk = new byte[(int) file.getLong(file.position() + SIZE_OFFSET)];
      file.get(chunk);
      chunks.add(chunk);
    }
    return chunks;
  }

  static byte[] joined(List<byte[]> chunks) {
    var bytes = new ByteArrayOutputStream();
    chunks.forEach(bytes::writeBytes);
    return bytes.toByteArray();
  }
}
