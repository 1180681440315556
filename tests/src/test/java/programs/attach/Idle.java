package programs.attach;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Holds one direct buffer until its standard input ends. */
public final class Idle {
  public static final int BYTES = 3 << 20;

  private static final ByteBuffer TABLE = ByteBuffer.allocateDirect(BYTES);

  private Idle() {}

  public static void main(String[] args) throws IOException {
    System.out.println("ready");
    TABLE.put(System.in.readAllBytes());
  }
}
