package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Amount;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Numbers as people read them, the same in every locale. */
final class Units {
  private static final List<String> PREFIXES = List.of("KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

  private Units() {}

  static String number(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  /** Such as {@code 1 block} or {@code 1,200 blocks}. */
  static String count(long value, String noun) {
    return number(value) + " " + noun + (value == 1 ? "" : "s");
  }

  /** Rounded, such as {@code 13 bytes} or {@code 3.1 MiB}. */
  static String size(double bytes) {
    if (Math.abs(bytes) < 1024) {
      return count(Math.round(bytes), "byte");
    }
    int power = Math.min(PREFIXES.size(), Math.getExponent(bytes) / 10);
    double scaled = Math.scalb(bytes, -10 * power);
    return String.format(Locale.ROOT, "%.1f %s", scaled, PREFIXES.get(power - 1));
  }

  /** Exact, such as {@code 7,000 bytes in 7 blocks}, unless it is an estimate. */
  static String amount(Amount amount, boolean estimated) {
    String blocks = count(amount.blocks(), "block");
    String about = estimated ? "an estimated " : "";
    if (!amount.sized()) {
      return about + blocks + " of unknown size";
    }
    String rounded = size((double) amount.bytes());
    String exact = count(amount.bytes(), "byte");
    String large = amount.bytes() < 1 << 20 ? exact : exact + " (" + rounded + ")";
    return about + (estimated ? rounded : large) + " in " + blocks;
  }

  static String time(Duration duration) {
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

  static String address(long address) {
    return "0x" + Long.toHexString(address);
  }
}
