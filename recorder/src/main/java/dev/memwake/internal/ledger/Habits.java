package dev.memwake.internal.ledger;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** How each site's blocks have been released so far, which tells what to think of a live one. */
public final class Habits {
  private final Set<String> freedInJava = new HashSet<>();
  private final Set<String> freedInC = new HashSet<>();
  private final Set<String> cleanedSites = new HashSet<>();

  public Habits(List<Origin> origins) {
    for (Origin origin : origins) {
      if (origin.nature().standing() == Standing.FOREIGN && origin.sawRelease()) {
        freedInJava.add(origin.stack().site());
      }
      if (origin.sawReleaseInC()) {
        freedInC.add(origin.stack().siteFrame());
      }
      if (origin.standing().needsRelease() && origin.isCollected()) {
        cleanedSites.add(origin.stack().siteFrame());
      }
    }
  }

  /** Memory that the program's own cleaner frees is the GC's, as a direct buffer's is. */
  public boolean leavesToCleaner(Origin origin) {
    return origin.mayBeLeftToACleaner() && cleanedSites.contains(origin.stack().siteFrame());
  }

  /**
   * A site whose blocks Java never frees, or a line whose blocks C has freed, may hand them all to
   * C.
   */
  public boolean mayFreeUnseen(Origin origin) {
    String site = origin.stack().site();
    return origin.standing() == Standing.FOREIGN
        && (!freedInJava.contains(site) || freedInC.contains(origin.stack().siteFrame()));
  }
}
