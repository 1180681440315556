package codec;

import java.util.zip.Deflater;

public final class Packer implements AutoCloseable {
  private final Deflater deflater = new Deflater();

  @Override
  public void close() {
    deflater.end();
  }
}
