package dev.memwake.format;

/** The bytes that the recorder writes into and round a block. */
public final class Fills {
  public static final byte GUARD = (byte) 0xEF;
  public static final byte FRESH = (byte) 0xBA;
  public static final byte POISON = (byte) 0xCD;

  private Fills() {}

  /** Eight bytes of a fill. */
  public static long wordOf(byte fill) {
    return (fill & 0xFFL) * 0x0101010101010101L;
  }
}
