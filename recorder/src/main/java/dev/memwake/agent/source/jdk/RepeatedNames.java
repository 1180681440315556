package dev.memwake.agent.source.jdk;

/**
 * Tells when many classes have had much the same name. A generator numbers its classes, adds a
 * suffix to one name, or gives each a loader of its own, while an application's classes all differ.
 */
final class RepeatedNames {
  /** So many classes of one name go uncounted. */
  static final int FEW = 8;

  private static final int SLOTS = 1 << 10;

  // A lossy table. A race or a collision only delays the count.
  private final int[] stems = new int[SLOTS];
  private final byte[] counts = new byte[SLOTS];

  /** Notes a class, and returns whether more than a few have had such a name. */
  boolean add(String className) {
    int stem = hashOfStem(className);
    int slot = (stem ^ (stem >>> 16)) & (SLOTS - 1);
    if (stems[slot] != stem) {
      stems[slot] = stem;
      counts[slot] = 0;
    }
    if (counts[slot] >= FEW) {
      return true;
    }
    counts[slot]++;
    return false;
  }

  /** The name up to its first suffix, without what may be a number, a hash or a UUID. */
  private static int hashOfStem(String name) {
    int suffix = name.indexOf('$', name.lastIndexOf('.') + 2);
    int end = suffix < 0 ? name.length() : suffix;
    int hash = 0;
    for (int i = 0; i < end; i++) {
      char letter = name.charAt(i);
      if (Character.digit(letter, 16) < 0 && letter != '_' && letter != '-') {
        hash = 31 * hash + letter;
      }
    }
    return hash;
  }
}
