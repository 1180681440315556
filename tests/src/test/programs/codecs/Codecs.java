package codecs;

import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.utils.BufferSupplier;
import org.apache.kafka.common.utils.ByteBufferOutputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Correct round trips through Kafka's record codecs and Parquet's page codecs. */
public final class Codecs {
  private static final byte RECORD_FORMAT = 2;
  private static final int ROUNDS = 40;
  private static final byte[] DATA = "a row of a table, ".repeat(2000).getBytes();

  private Codecs() {}

  public static void main(String[] args) throws Exception {
    for (String codec : List.of("zstd", "snappy", "lz4", "gzip")) {
      kafka(Compression.of(codec).build());
    }
    for (String codec : List.of("ZSTD", "SNAPPY", "LZ4_RAW", "GZIP")) {
      parquet(CompressionCodecName.valueOf(codec));
    }
  }

  private static void kafka(Compression codec) throws Exception {
    try (BufferSupplier buffers = BufferSupplier.create()) {
      for (int round = 0; round < ROUNDS; round++) {
        var batch = new ByteBufferOutputStream(1024);
        try (OutputStream out = codec.wrapForOutput(batch, RECORD_FORMAT)) {
          out.write(DATA);
        }
        ByteBuffer packed = batch.buffer().flip();
        try (InputStream in = codec.wrapForInput(packed, RECORD_FORMAT, buffers)) {
          check(in.readNBytes(DATA.length));
        }
      }
    }
  }

  private static void parquet(CompressionCodecName codec) throws Exception {
    var factory = new CodecFactory(new Configuration(false), 1 << 16);
    for (int round = 0; round < ROUNDS; round++) {
      BytesInput page = factory.getCompressor(codec).compress(BytesInput.from(DATA));
      check(
          factory
              .getDecompressor(codec)
              .decompress(BytesInput.from(page.toByteArray()), DATA.length)
              .toByteArray());
    }
    factory.release();
  }

  private static void check(byte[] unpacked) {
    if (!Arrays.equals(unpacked, DATA)) {
      throw new IllegalStateException("The round trip changed the data");
    }
  }
}
