package handles;

import com.aayushatharva.brotli4j.Brotli4jLoader;
import com.aayushatharva.brotli4j.decoder.BrotliInputStream;
import com.aayushatharva.brotli4j.decoder.Decoder;
import com.aayushatharva.brotli4j.encoder.BrotliOutputStream;
import com.aayushatharva.brotli4j.encoder.Encoder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

final class BrotliUsage implements Usage {
  private static final byte[] TEXT = "message ".repeat(100).getBytes();

  BrotliUsage() {
    Brotli4jLoader.ensureAvailability();
  }

  @Override
  public void buggy() throws IOException {
    dropEncoder();
    dropDecoder();
  }

  private static void dropEncoder() throws IOException {
    new BrotliOutputStream(new ByteArrayOutputStream()).write(TEXT);
  }

  private static void dropDecoder() throws IOException {
    new BrotliInputStream(new ByteArrayInputStream(Encoder.compress(TEXT))).readAllBytes();
  }

  @Override
  public void clean() throws IOException {
    var packed = new ByteArrayOutputStream();
    try (var out = new BrotliOutputStream(packed)) {
      out.write(TEXT);
    }
    try (var in = new BrotliInputStream(new ByteArrayInputStream(packed.toByteArray()))) {
      in.readAllBytes();
    }
    Decoder.decompress(Encoder.compress(TEXT));
    Decoder.decompress(TEXT);
  }
}
