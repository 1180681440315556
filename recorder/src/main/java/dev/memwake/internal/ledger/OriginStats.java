package dev.memwake.internal.ledger;

import dev.memwake.internal.stack.Stack;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * When an origin's blocks were born, released and used, which is what its survivors are judged by.
 * It has two clocks: block ids, which count the births of all origins, and ticks of a second.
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
  private List<Stack> releaseStacks = List.of();

  private long birthAtLastTick;
  private int ticks;
  private int ticksWithBirths;
  private int quietTicks;
  private volatile boolean used;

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

  /** The ticks since the last one that followed a birth. */
  public int quietTicks() {
    return lastBirth == birthAtLastTick ? quietTicks : 0;
  }

  /** Whether a block was used after a tick that no birth has followed. */
  public boolean isUsedSinceLastBirth() {
    return used && lastBirth == birthAtLastTick;
  }

  /** Notes that the program has read, written or called one of the blocks. */
  public void noteUse() {
    if (!used) {
      used = true;
    }
  }

  void noteBirth(long id) {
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
    if (at != null) {
      addReleaseStack(at);
    }
  }

  void tick() {
    ticks++;
    quietTicks++;
    if (birthAtLastTick != lastBirth) {
      birthAtLastTick = lastBirth;
      ticksWithBirths++;
      quietTicks = 0;
      used = false;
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
  }

  private void add(OriginStats other) {
    firstBirth = Math.min(firstBirth, other.firstBirth);
    lastBirth = Math.max(lastBirth, other.lastBirth);
    releases += other.releases;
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
    quietTicks = Math.min(quietTicks, other.quietTicks());
    if (other.isUsedSinceLastBirth()) {
      noteUse();
    }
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
