package dev.memwake.internal.ledger;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What a ledger may have missed, which limits what can be concluded from it. */
public final class Gaps {
  private static final Gap EXHAUSTED =
      new Gap(
          "exhausted",
          "The heap or a thread's stack ran out inside the recorder, so it may have missed a step."
              + " No block from before then is called a leak at exit.");

  private final Ledger ledger;
  private final Map<String, Gap> byCode = new ConcurrentHashMap<>();
  private volatile long inDoubtUpTo;
  private volatile boolean missedBlocks;

  Gaps(Ledger ledger) {
    this.ledger = ledger;
  }

  public List<Gap> all() {
    List<Gap> all = new ArrayList<>(byCode.values());
    if (inDoubtUpTo > 0) {
      all.add(EXHAUSTED);
    }
    return all;
  }

  /** Records a gap, unless one with this code is open. Returns whether it is new. */
  public boolean open(Gap gap) {
    boolean isNew = byCode.putIfAbsent(gap.code(), gap) == null;
    if (isNew) {
      ledger.journal().gapOpened(gap);
    }
    return isNew;
  }

  /** Leaves a gap out of later censuses, since what was missing has turned up. */
  public void close(Gap gap) {
    byCode.remove(gap.code());
  }

  /** Notes that the recorder may have missed a release. It takes no heap and next to no stack. */
  public void noteMissedStep() {
    inDoubtUpTo = ledger.lastId() + 1;
  }

  /** Whether the block may only seem live. */
  public boolean isInDoubt(Entry entry) {
    return entry.id() < inDoubtUpTo
        || byCode.containsKey("source-off:" + entry.origin.blockType().source());
  }

  /** Notes that the program may have blocks that were never tracked, as after a late start. */
  public void noteMissedBlocks() {
    missedBlocks = true;
  }

  public boolean hasMissedBlocks() {
    return missedBlocks || byCode.values().stream().anyMatch(Gap::couldHideFinding);
  }
}
