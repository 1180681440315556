package dev.memwake.agent.allocation;

import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.heap.UnsafeMemory;
import dev.memwake.internal.heap.WatchedRanges;
import dev.memwake.internal.ledger.Entry;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The mappings that were unmapped last. The system may give their addresses to anyone, so an access
 * counts as a fault only once the system has confirmed that nothing is there.
 */
public final class UnmappedRanges {
  private static final int MOST = 64;

  /** Each watched byte slows the checks at other addresses too. A crash log covers the rest. */
  private static final long WATCHED_BYTES = 4 << 20;

  private final WatchedRanges granules;

  /** Newest first. */
  private volatile Entry[] ranges = {};

  /** The JDK's way to {@code mincore}, which fails for an address with no mapping. */
  private static final class Residency {
    static final long PAGE = UnsafeMemory.pageSize();
    static final MethodHandle IS_LOADED;

    static {
      try {
        IS_LOADED =
            UnsafeAccess.lookup()
                .findStatic(
                    Class.forName("java.nio.MappedMemoryUtils"),
                    "isLoaded0",
                    MethodType.methodType(boolean.class, long.class, long.class, long.class));
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("this JDK does not say whether an address is mapped", e);
      }
    }
  }

  UnmappedRanges(WatchedRanges granules) {
    this.granules = granules;
  }

  /** Remembers a mapping that has been released. */
  public synchronized void add(Entry mapping) {
    if (ranges.length == MOST) {
      forget(ranges[MOST - 1]);
    }
    Entry[] more = new Entry[ranges.length + 1];
    more[0] = mapping;
    System.arraycopy(ranges, 0, more, 1, ranges.length);
    watch(mapping, 1);
    ranges = more;
  }

  /** Whether one of them had the address. It is quick, and asks the system nothing. */
  boolean had(long address) {
    return lastAt(address) != null;
  }

  /** The mapping that last had the address, if an access there would now crash. */
  @Nullable Entry find(long address) {
    Entry mapping = lastAt(address);
    if (mapping != null && isMapped(address)) {
      forget(mapping);
      return null;
    }
    return mapping;
  }

  private void watch(Entry mapping, int change) {
    granules.count(mapping.low(), mapping.low() + Math.min(mapping.size(), WATCHED_BYTES), change);
  }

  private @Nullable Entry lastAt(long address) {
    if (granules.levelAt(address) < WatchedRanges.WATCHED) {
      return null;
    }
    for (Entry mapping : ranges) {
      if (address >= mapping.low() && address < mapping.high()) {
        return mapping;
      }
    }
    return null;
  }

  private synchronized void forget(Entry mapping) {
    Entry[] rest = Arrays.stream(ranges).filter(each -> each != mapping).toArray(Entry[]::new);
    if (rest.length < ranges.length) {
      watch(mapping, -1);
      ranges = rest;
    }
  }

  static boolean isMapped(long address) {
    try {
      boolean unused = (boolean) Residency.IS_LOADED.invokeExact(address & -Residency.PAGE, 1L, 1L);
      return true;
    } catch (IOException nothingThere) {
      return false;
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }
}
