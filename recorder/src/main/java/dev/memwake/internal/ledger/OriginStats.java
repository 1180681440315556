package dev.memwake.internal.ledger;

import dev.memwake.internal.stack.Stack;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * When an origin's blocks were born and released, which is what its survivors are judged by. It has
 * two clocks: block ids, which count the births of all origins, and ticks of a second.
 *
 * <p>The origin's monitor guards writes. A reader may see them a little late.
 */
public final class OriginStats {
  /** Lives are counted by their number of bits. */
  private static final int LIFE_CLASSES = 32;

  private static final int MOST_RELEASE_STACKS = 4;

  private long firstBirth = Long.MAX_VALUE;
  private long lastBirth;
  private long releases;
  private long newestReleased;
  private long firstReleaseAt = Long.MAX_VALUE;
  private long lastReleaseAt;

  /** The second half has the releases that no birth has followed yet, as at a final clean-up. */
  private char @Nullable [] lives;

  private int pendingClasses;
  private double sumOfLives;
  private double pendingSumOfLives;
  private int mostLive;
  private int mostLiveThatDrained;
  private List<Stack> releaseStacks = List.of();

  private long birthAtLastTick;
  private int ticks;
  private int ticksWithBirths;
  private int quietTicks;

  // The births so far, and at the last two ticks whose numbers were powers of two.
  private long births;
  private long birthsAtLastMark;
  private long birthsAtMarkBefore;

  /** Adds up those of several origins, as of one site. */
  public static OriginStats of(Collection<Origin> origins) {
    OriginStats sum = new OriginStats();
    sum.quietTicks = Integer.MAX_VALUE;
    origins.forEach(origin -> sum.add(origin.stats()));
    return sum;
  }

  /** The id of the first block. */
  public long firstBirth() {
    return firstBirth;
  }

  public long lastBirth() {
    return lastBirth;
  }

  public long releases() {
    return releases;
  }

  /** The greatest id of a block that has been released. */
  public long newestReleased() {
    return newestReleased;
  }

  /** The ledger's last id at the time of the first release. */
  public long firstReleaseAt() {
    return firstReleaseAt;
  }

  /** The same for the latest release. */
  public long lastReleaseAt() {
    return lastReleaseAt;
  }

  /**
   * A bound on the lives of released blocks, in births, but for the few longest. It counts only
   * those that were released while others were still being made.
   */
  public long lifeOfAllBut(int longest) {
    char[] counts = lives;
    int bits = 0;
    for (int each = LIFE_CLASSES - 1, seen = 0;
        counts != null && each >= 0 && seen <= longest;
        each--) {
      seen += counts[each];
      bits = counts[each] > 0 ? each : bits;
    }
    return (1L << bits) - 1;
  }

  /**
   * Where the threads that allocated its blocks released them. Empty if there are too many places.
   */
  public List<Stack> releaseStacks() {
    List<Stack> known = releaseStacks;
    return known.size() > MOST_RELEASE_STACKS ? List.of() : known;
  }

  /** Since the first birth. */
  public int ticks() {
    return ticks;
  }

  public int ticksWithBirths() {
    return ticksWithBirths;
  }

  /** Whether it has lately made blocks at less than half of its average pace. */
  public boolean isSlowing() {
    int lately = ticks - Integer.highestOneBit(ticks) / 2;
    return 2.0 * (births - birthsAtMarkBefore) * ticks < (double) births * lately;
  }

  /** The ticks since the last one that followed a birth, or -1 if a birth has come since. */
  public int quietTicks() {
    return lastBirth == birthAtLastTick ? quietTicks : -1;
  }

  /**
   * How many blocks were live at once and were then released: on average, by Little's law, or at
   * the top of a batch. It counts only releases that a birth has followed.
   */
  public double usualLevel() {
    return Math.max(mostLiveThatDrained, sumOfLives / Math.max(1, lastBirth - firstReleaseAt));
  }

  /** Counts a new block, with which so many are live. */
  void countBirth(int live) {
    births++;
    if (live <= mostLive / 2 + 1 && releases > 0) {
      mostLiveThatDrained = Math.max(mostLiveThatDrained, mostLive - live + 1);
    }
    mostLive = Math.max(mostLive, live);
  }

  void noteBirth(long id) {
    sumOfLives += pendingSumOfLives;
    pendingSumOfLives = 0;
    firstBirth = Math.min(firstBirth, id);
    lastBirth = Math.max(lastBirth, id);
    for (char[] counts = lives;
        counts != null && pendingClasses != 0;
        pendingClasses &= pendingClasses - 1) {
      int bits = Integer.numberOfTrailingZeros(pendingClasses);
      count(counts, bits, counts[LIFE_CLASSES + bits]);
      counts[LIFE_CLASSES + bits] = 0;
    }
  }

  /** The stack is null if another thread than the block's own released it. */
  void noteRelease(long id, long now, @Nullable Stack at) {
    releases++;
    newestReleased = Math.max(newestReleased, id);
    firstReleaseAt = Math.min(firstReleaseAt, now);
    lastReleaseAt = now;
    int bits = Math.min(Long.SIZE - Long.numberOfLeadingZeros(now - id), LIFE_CLASSES - 1);
    count(lives(), LIFE_CLASSES + bits, 1);
    pendingClasses |= 1 << bits;
    pendingSumOfLives += (double) (now - id);
    if (at != null) {
      addReleaseStack(at);
    }
  }

  void tick() {
    ticks++;
    quietTicks++;
    if (Integer.bitCount(ticks) == 1) {
      birthsAtMarkBefore = birthsAtLastMark;
      birthsAtLastMark = births;
    }
    if (birthAtLastTick != lastBirth) {
      birthAtLastTick = lastBirth;
      ticksWithBirths++;
      quietTicks = 0;
    }
  }

  /** Carries on the record of an origin that has been dropped. */
  void absorb(OriginStats other) {
    if (other.lastBirth > 0) {
      noteBirth(other.lastBirth);
    }
    add(other);
    char[] theirs = other.lives;
    for (int bits = 0; theirs != null && bits < LIFE_CLASSES; bits++) {
      count(lives(), LIFE_CLASSES + bits, theirs[LIFE_CLASSES + bits]);
    }
    pendingClasses |= other.pendingClasses;
    pendingSumOfLives += other.pendingSumOfLives;
  }

  private void add(OriginStats other) {
    firstBirth = Math.min(firstBirth, other.firstBirth);
    lastBirth = Math.max(lastBirth, other.lastBirth);
    births += other.births;
    birthsAtMarkBefore += other.birthsAtMarkBefore;
    releases += other.releases;
    sumOfLives += other.sumOfLives;
    mostLiveThatDrained = Math.max(mostLiveThatDrained, other.mostLiveThatDrained);
    newestReleased = Math.max(newestReleased, other.newestReleased);
    firstReleaseAt = Math.min(firstReleaseAt, other.firstReleaseAt);
    lastReleaseAt = Math.max(lastReleaseAt, other.lastReleaseAt);
    char[] theirs = other.lives;
    for (int bits = 0; theirs != null && bits < LIFE_CLASSES; bits++) {
      count(lives(), bits, theirs[bits]);
    }
    other.releaseStacks.forEach(this::addReleaseStack);
    birthAtLastTick = Math.max(birthAtLastTick, other.birthAtLastTick);
    ticks = Math.max(ticks, other.ticks);
    ticksWithBirths = Math.max(ticksWithBirths, other.ticksWithBirths);
    quietTicks = Math.min(quietTicks, Math.max(0, other.quietTicks()));
  }

  private void addReleaseStack(Stack at) {
    List<Stack> known = releaseStacks;
    for (int index = 0; index < known.size(); index++) {
      if (known.get(index) == at) {
        return;
      }
    }
    if (known.size() <= MOST_RELEASE_STACKS) {
      Stack[] more = known.toArray(new Stack[known.size() + 1]);
      more[known.size()] = at;
      releaseStacks = List.of(more);
    }
  }

  private char[] lives() {
    char[] known = lives;
    if (known == null) {
      known = new char[2 * LIFE_CLASSES];
      lives = known;
    }
    return known;
  }

  private static void count(char[] counts, int index, int more) {
    counts[index] = (char) Math.min(counts[index] + more, Character.MAX_VALUE);
  }
}
