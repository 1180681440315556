package dev.memwake.internal.heap;

import dev.memwake.internal.ledger.Evidence;
import java.util.HexFormat;
import java.util.function.LongToIntFunction;

/**
 * Measures the damage to a pattern, and copies the bytes round it for the report.
 *
 * @param contents whether the program's bytes may be shown. If not, only the pattern's range is
 *     copied, with {@code ??} for each damaged byte that is not zero.
 */
public record DamageSurvey(boolean contents) {
  private static final int ROW = 16;
  private static final int MOST_BYTES_SHOWN = 6 * ROW;

  /** Offsets from the start of a block. The end is exclusive. */
  public record Range(long from, long to) {}

  /**
   * Surveys a range that is known to be damaged.
   *
   * @param bytes reads the byte at an offset
   * @param patterned where the pattern should be
   * @param block where the bytes for the report may come from
   */
  public Evidence.Damage of(LongToIntFunction bytes, Range patterned, Range block, byte pattern) {
    long first = patterned.from();
    long last = patterned.to() - 1;
    while (first < last && bytes.applyAsInt(first) == pattern) {
      first++;
    }
    while (last > first && bytes.applyAsInt(last) == pattern) {
      last--;
    }
    Range readable = contents ? block : patterned;
    long from = Math.max(readable.from(), (first & -ROW) - ROW);
    long to = Math.min(readable.to(), Math.min((last & -ROW) + 2 * ROW, from + MOST_BYTES_SHOWN));
    StringBuilder shown = new StringBuilder();
    for (long at = from; at < to; at++) {
      byte value = (byte) bytes.applyAsInt(at);
      boolean secret = !contents && value != pattern && value != 0;
      shown.append(secret ? "??" : HexFormat.of().toHexDigits(value));
    }
    return new Evidence.Damage(first, last - first + 1, from, shown.toString());
  }
}
