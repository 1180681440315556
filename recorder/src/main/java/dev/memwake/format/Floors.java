package dev.memwake.format;

import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The lowest level of each step of a run, in a fixed room. The steps double in width as the run
 * gets longer, so that weeks take no more than minutes do.
 */
public final class Floors {
  private static final int STEPS = 256;

  private final float[] values = new float[STEPS];
  private int widthBits;
  private int current = -1;
  private float last;

  /** Notes the level at a second of the run. Before the first call it was zero. */
  public void add(long second, double level) {
    while (second >> widthBits >= STEPS) {
      widen();
    }
    int step = (int) (second >> widthBits);
    if (step > current) {
      Arrays.fill(values, current + 1, step, last);
      values[step] = (float) level;
      current = step;
    }
    last = (float) level;
    values[current] = Math.min(values[current], last);
  }

  /** How far the highest step is above the lowest. */
  public double range() {
    var all = IntStream.rangeClosed(0, current).mapToDouble(i -> values[i]).summaryStatistics();
    return current < 0 ? 0 : all.getMax() - all.getMin();
  }

  /** Whole numbers, oldest first, with spaces between them. */
  public String text() {
    return IntStream.rangeClosed(0, current)
        .mapToObj(step -> Long.toString(Math.round((double) values[step])))
        .collect(Collectors.joining(" "));
  }

  /**
   * Reads a {@link #text}.
   *
   * @throws NumberFormatException if it is none
   */
  public static double[] parse(String text) {
    return Arrays.stream(text.split(" ", STEPS)).mapToDouble(Long::parseLong).toArray();
  }

  private void widen() {
    Arrays.fill(values, current + 1, STEPS, last);
    for (int step = 0; step < STEPS / 2; step++) {
      values[step] = Math.min(values[2 * step], values[2 * step + 1]);
    }
    current >>= 1;
    widthBits++;
  }
}
