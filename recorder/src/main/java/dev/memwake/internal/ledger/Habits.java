package dev.memwake.internal.ledger;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** How each site's blocks have been released so far, which tells what to think of a live one. */
public final class Habits {
  private final Set<String> releasingSites = new HashSet<>();
  private final Set<String> cleanedSites = new HashSet<>();

  public Habits(List<Origin> origins) {
    for (Origin origin : origins) {
      if (origin.sawRelease()) {
        releasingSites.add(origin.stack().site());
      }
      if (origin.standing().needsRelease() && origin.isCollected()) {
        cleanedSites.add(origin.stack().siteFrame());
      }
    }
  }

  /** Memory that the program's own cleaner frees is the GC's, as a direct buffer's is. */
  public boolean leavesToCleaner(Origin origin) {
    return origin.standing().needsRelease()
        && origin.nature().isRawMemory()
        && cleanedSites.contains(origin.stack().siteFrame());
  }

  /** A site whose blocks Java never frees may hand them all to C. */
  public boolean mayFreeUnseen(Origin origin) {
    return origin.standing() == Standing.FOREIGN && !releasingSites.contains(origin.stack().site());
  }
}
