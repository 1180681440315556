package dev.memwake.analyzer.read;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeChunkTest {
  private static final int PART_BYTES = 100_000;
  private static final byte[] METADATA = {4, 0, 7, 7};
  private static final byte[] CONSTANTS = {6, 1, 0, 0, 0, 9};
  private static final int EVENTS_AT = ChunkHeader.BYTES + METADATA.length + CONSTANTS.length;

  @TempDir Path folder;

  @Test
  void partsAreSoundChunksThatHoldEveryEventOnce() throws IOException {
    byte[] chunk = chunk();
    List<byte[]> parts = parts(chunk);

    var events = new ByteArrayOutputStream();
    for (byte[] part : parts) {
      assertThat(Framing.isSound(part, ChunkHeader.parse(part))).isTrue();
      assertThat(Arrays.copyOfRange(part, ChunkHeader.BYTES, EVENTS_AT))
          .startsWith(METADATA)
          .endsWith(CONSTANTS);
      events.write(part, EVENTS_AT, part.length - EVENTS_AT);
    }
    assertThat(parts).hasSizeGreaterThan(3);
    assertThat(events.toByteArray())
        .isEqualTo(Arrays.copyOfRange(chunk, ChunkHeader.BYTES, chunk.length));
  }

  @Test
  void leavesWholeAChunkWithAnImpossibleEvent() throws IOException {
    byte[] chunk = chunk();
    Arrays.fill(chunk, 300_000, 301_000, (byte) 0);
    assertThat(parts(chunk)).isEmpty();
  }

  @Test
  void leavesWholeAChunkWithMoreConstants() throws IOException {
    byte[] chunk = chunk();
    chunk[chunk.length - 2] = 5; // the link
    assertThat(parts(chunk)).isEmpty();
  }

  @Test
  void leavesWholeAChunkWhoseMetadataIsOutsideIt() throws IOException {
    byte[] chunk = chunk();
    for (long offset : new long[] {-100, 0, chunk.length, Long.MAX_VALUE}) {
      ChunkHeader.setLayout(chunk, chunk.length, chunk.length - CONSTANTS.length, offset);
      assertThat(parts(chunk)).isEmpty();
    }
  }

  /** The chunk is not the first thing in its file. */
  private List<byte[]> parts(byte[] chunk) throws IOException {
    int start = 1000;
    byte[] bytes = ByteBuffer.allocate(start + chunk.length).put(start, chunk).array();
    List<byte[]> parts = new ArrayList<>();
    try (FileChannel file = FileChannel.open(Files.write(folder.resolve("large.jfr"), bytes))) {
      LargeChunk large = LargeChunk.at(file, start, ChunkHeader.parse(chunk), PART_BYTES);
      if (large != null) {
        large.parse((part, header) -> parts.add(Arrays.copyOf(part, (int) header.size())));
      }
    }
    return parts;
  }

  /** Laid out as async-profiler does. Each event's size takes two bytes. */
  private static byte[] chunk() {
    var random = new Random(1);
    var out = new ByteArrayOutputStream();
    out.writeBytes(new byte[ChunkHeader.BYTES - 1]);
    out.write(1); // integers are compressed
    out.writeBytes(METADATA);
    while (out.size() < 1_000_000) {
      byte[] event = new byte[3 + random.nextInt(30)];
      random.nextBytes(event);
      event[0] = (byte) (event.length | 0x80);
      event[1] = 0;
      out.writeBytes(event);
    }
    out.writeBytes(CONSTANTS);
    byte[] chunk = out.toByteArray();
    ChunkHeader.setLayout(chunk, chunk.length, chunk.length - CONSTANTS.length, ChunkHeader.BYTES);
    return chunk;
  }
}
