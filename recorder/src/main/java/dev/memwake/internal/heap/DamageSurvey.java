package dev.memwake.internal.heap;

import dev.memwake.internal.ledger.Evidence;
import java.util.HexFormat;
import java.util.function.LongToIntFunction;

/** Measures the damage to a pattern, and copies the bytes round it for the report. */
public final class DamageSurvey {
  private static final int ROW = 16;
  private static final int MOST_BYTES_SHOWN = 6 * ROW;

  /** Offsets from the start of a block. The end is exclusive. */
  public record Range(long from, long to) {}

  private DamageSurvey() {}

  /**
   * Surveys a range that is known to be damaged.
   *
   * @param bytes reads the byte at an offset
   * @param patterned where the pattern should be
   * @param readable where the bytes for the report may come from
   */
  public static Evidence.Damage of(
      LongToIntFunction bytes, Range patterned, Range readable, byte pattern) {
    long first = patterned.from();
    long last = patterned.to() - 1;
    while (first < last && bytes.applyAsInt(first) == pattern) {
      first++;
    }
    while (last > first && bytes.applyAsInt(last) == pattern) {
      last--;
    }
    long from = Math.max(readable.from(), (first & -ROW) - ROW);
    long to = Math.min(readable.to(), Math.min((last & -ROW) + 2 * ROW, from + MOST_BYTES_SHOWN));
    byte[] shown = new byte[(int) (to - from)];
    for (int i = 0; i < shown.length; i++) {
      shown[i] = (byte) bytes.applyAsInt(from + i);
    }
    return new Evidence.Damage(first, last - first + 1, from, HexFormat.of().formatHex(shown));
  }
}
