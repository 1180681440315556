package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.growth.Levels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Values over time in a fixed number of steps, which widen as the recording gets longer. */
final class Curve {
  static final int STEPS = 256;

  private static final int FIRST_WIDTH_BITS = 20; // about a millisecond

  /** A floor keeps its last steps at about a second, and at every eightfold of that. */
  private static final int FIRST_TAIL_BITS = 30;

  private static final int BITS_BETWEEN_TAILS = 3;

  private enum Merge {
    LOWEST,
    HIGHEST,
    SUM
  }

  private long start;
  private final Merge merge;
  private final double[] values = new double[STEPS];
  private int widthBits = FIRST_WIDTH_BITS;
  private final List<Curve> tails = new ArrayList<>();

  /** A tail forgets its older half when it is full, and so keeps its width. */
  private boolean isTail;

  private int current;
  private double level;
  private long lastMove = Long.MIN_VALUE;

  private Curve(long start, Merge merge) {
    this.start = start;
    this.merge = merge;
  }

  /** Keeps the lowest level of each step. */
  static Curve floor(long start) {
    return new Curve(start, Merge.LOWEST);
  }

  /** Keeps the highest level of each step. */
  static Curve ceiling(long start) {
    return new Curve(start, Merge.HIGHEST);
  }

  /** Keeps the sum of the {@link #cover} calls that span the end of each step. */
  static Curve ofSpans(long start) {
    return new Curve(start, Merge.SUM);
  }

  double level() {
    return level;
  }

  /** Moves the level. A time before the latest counts as the latest. */
  void move(long time, double change) {
    extendTo(time);
    level += change;
    lastMove = Math.max(lastMove, time);
    values[current] = time <= start && current == 0 ? level : merged(values[current], level);
    for (int i = 0; i < tails.size(); i++) {
      tails.get(i).move(time, change);
    }
  }

  void cover(long from, long to, double amount) {
    extendTo(to);
    values[step(from)] += amount;
    values[step(to)] -= amount;
  }

  Curve copy() {
    var copy = new Curve(start, merge);
    System.arraycopy(values, 0, copy.values, 0, STEPS);
    copy.widthBits = widthBits;
    copy.current = current;
    copy.level = level;
    copy.lastMove = lastMove;
    return copy;
  }

  /**
   * The values of the steps that are over by {@code end}, and for a level, of the one under way.
   */
  Levels upTo(long end) {
    extendTo(end);
    double[] result = Arrays.copyOf(values, Math.max(1, step(end) + (merge == Merge.SUM ? 0 : 1)));
    if (merge == Merge.SUM) {
      for (int i = 1; i < result.length; i++) {
        result[i] += result[i - 1];
      }
    }
    return new Levels(start, end, result);
  }

  /** The last part of a long floor, in ever finer steps. */
  List<Levels> tailsUpTo(long end) {
    extendTo(end);
    return tails.stream()
        .filter(tail -> tail.widthBits + 2 <= widthBits && tail.start < end)
        .sorted(Comparator.comparingInt(tail -> -tail.widthBits))
        .map(tail -> tail.upTo(end))
        .toList();
  }

  /** The level at a time: exact after the last move, and else the value of its step. */
  double at(long time) {
    return time >= lastMove ? level : highest(time, time);
  }

  /** The highest value among the steps that overlap these times. */
  double highest(long from, long to) {
    extendTo(to);
    return Arrays.stream(values, step(from), step(to) + 1).max().orElse(0);
  }

  private void extendTo(long time) {
    while ((time - start) >> widthBits >= STEPS) {
      Arrays.fill(values, current + 1, STEPS, level);
      if (isTail) {
        slide();
      } else {
        widen();
      }
    }
    int step = step(time);
    if (step > current) {
      Arrays.fill(values, current + 1, step + 1, level);
      current = step;
    }
  }

  private int step(long time) {
    return (int) Math.max(0, (time - start) >> widthBits);
  }

  private void slide() {
    System.arraycopy(values, STEPS / 2, values, 0, STEPS / 2);
    start += (long) (STEPS / 2) << widthBits;
    current = STEPS / 2 - 1;
  }

  private void widen() {
    int pastFirstTail = widthBits - FIRST_TAIL_BITS;
    if (merge == Merge.LOWEST && pastFirstTail >= 0 && pastFirstTail % BITS_BETWEEN_TAILS == 0) {
      Curve tail = copy();
      tail.isTail = true;
      tails.add(tail);
    }
    for (int i = 0; i < STEPS / 2; i++) {
      values[i] = merged(values[2 * i], values[2 * i + 1]);
    }
    current /= 2;
    widthBits++;
  }

  private double merged(double a, double b) {
    return switch (merge) {
      case LOWEST -> a < b ? a : b;
      case HIGHEST -> a > b ? a : b;
      case SUM -> a + b;
    };
  }
}
