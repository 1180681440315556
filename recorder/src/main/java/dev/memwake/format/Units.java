package dev.memwake.format;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Numbers as people read them, the same in every locale. */
public final class Units {
  private static final List<String> PREFIXES = List.of("KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

  private Units() {}

  public static String number(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  /** Such as {@code 1 block} or {@code 1,200 blocks}. */
  public static String count(long value, String noun) {
    return number(value) + " " + noun + (value == 1 ? "" : "s");
  }

  /** Rounded, such as {@code 13 bytes} or {@code 3.1 MiB}. */
  public static String size(double bytes) {
    if (Math.abs(bytes) < 1024) {
      return count(Math.round(bytes), "byte");
    }
    // The factor keeps a size that would round up to 1024.0 from staying in the smaller unit.
    int power = Math.min(PREFIXES.size(), Math.getExponent(bytes * (1024 / 1023.95)) / 10);
    double scaled = Math.scalb(bytes, -10 * power);
    return String.format(Locale.ROOT, "%.1f %s", scaled, PREFIXES.get(power - 1));
  }

  public static String time(Duration duration) {
    long seconds = duration.toSeconds();
    if (seconds >= 3600) {
      return duration.toHours() + " h " + duration.toMinutesPart() + " min";
    }
    if (seconds >= 120) {
      return duration.toMinutes() + " min " + duration.toSecondsPart() + " s";
    }
    long millis = duration.toMillis();
    return seconds < 1 ? millis + " ms" : String.format(Locale.ROOT, "%.1f s", millis / 1e3);
  }

  public static String address(long address) {
    return "0x" + Long.toHexString(address);
  }

  /** Such as "an 8-byte block", "an 11-byte block" or "an 18432-byte demo.Page". */
  public static String block(long bytes, @Nullable String type) {
    String size = Long.toString(bytes);
    boolean vowel = size.startsWith("8") || (size.length() % 3 == 2 && size.matches("1[18].*"));
    return (vowel ? "an " : "a ") + size + "-byte " + (type == null ? "block" : type);
  }
}
