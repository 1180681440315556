package dev.memwake.internal.jfr;

import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import java.io.File;

/**
 * JFR ends the JVM when it cannot write to its repository. So block events, which are nearly all
 * that Memwake writes, stop while the disk has less room than one more copy of that would take.
 */
final class DiskSpace {
  private static final long RESERVE = 24 << 20;
  private static final Gap FULL =
      new Gap(
          "disk-low",
          "JFR's repository was running out of disk space, so Memwake left out its block events,"
              + " from which growth is judged. Use sample=512k, or move the repository with"
              + " -XX:FlightRecorderOptions:repository=FOLDER.");

  private final Ledger ledger;
  private volatile boolean low;

  DiskSpace(Ledger ledger) {
    this.ledger = ledger;
  }

  boolean isLow() {
    return low;
  }

  void check() {
    try {
      String name = System.getProperty("jdk.jfr.repository");
      File[] chunks = name == null ? null : new File(name).listFiles();
      if (chunks != null) {
        long needed = RESERVE;
        for (File chunk : chunks) {
          needed += chunk.length();
        }
        low = new File(name).getUsableSpace() < (low ? 2 * needed : needed);
      }
    } catch (SecurityException notAllowed) {
      // Nothing is known of the disk, as when there is no repository.
    }
    if (low) {
      ledger.gaps().open(FULL);
    }
  }
}
