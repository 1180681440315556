package dev.memwake.format;

import java.util.StringJoiner;
import java.util.function.LongConsumer;

/** A sorted list of ids as its differences: {@code 7,3x2} is 7, 10 and 13. */
public final class BlockIds {
  private BlockIds() {}

  public static String write(long[] ids) {
    StringJoiner text = new StringJoiner(",");
    for (int from = 0, to = 1; from < ids.length; from = to++) {
      long difference = ids[from] - (from == 0 ? 0 : ids[from - 1]);
      while (to < ids.length && ids[to] - ids[to - 1] == difference) {
        to++;
      }
      text.add(to - from == 1 ? Long.toString(difference) : difference + "x" + (to - from));
    }
    return text.toString();
  }

  /**
   * Reads no more than so many ids, whatever the text claims.
   *
   * @throws NumberFormatException if it is not such a list
   */
  public static void read(String text, long most, LongConsumer reader) {
    long id = 0;
    long left = most;
    for (String run : text.isEmpty() ? new String[0] : text.split(",", -1)) {
      String[] parts = run.split("x", 2);
      long difference = Long.parseLong(parts[0]);
      for (long times = parts.length == 1 ? 1 : Long.parseLong(parts[1]);
          times > 0 && left > 0;
          times--, left--) {
        id += difference;
        reader.accept(id);
      }
    }
  }
}
