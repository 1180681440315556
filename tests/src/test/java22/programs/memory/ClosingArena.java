package programs.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A correct program, whose arena nothing refers to any more while its blocks are being freed. */
public final class ClosingArena {
  private static final int CALLS_UNTIL_COMPILED = 5000;

  public static void main(String[] args) {
    for (int call = 0; call <= CALLS_UNTIL_COMPILED; call++) {
      use(call == CALLS_UNTIL_COMPILED);
    }
  }

  private static void use(boolean collects) {
    try (Arena arena = Arena.ofConfined()) {
      // The JDK's order of release is neither first to last nor last to first.
      for (int block = 0; block < 3; block++) {
        MemorySegment.NULL.reinterpret(arena, unused -> collectIf(collects));
        arena.allocate(64);
      }
    }
  }

  private static void collectIf(boolean wanted) {
    if (wanted) {
      Raw.collect();
      // At each birth the ledger looks for owners that were collected.
      try (Arena other = Arena.ofConfined()) {
        other.allocate(8);
      }
    }
  }
}
