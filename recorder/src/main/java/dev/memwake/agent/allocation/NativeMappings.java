package dev.memwake.agent.allocation;

import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.format.SourceNames;
import dev.memwake.internal.heap.UnsafeMemory;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What the program maps by calling {@code mmap} itself. Each method takes the arguments of C's
 * function, and runs inside an advice.
 */
public final class NativeMappings {
  private static final int FEW = 16;

  private static final long MAP_FAILED = -1;
  private static final int PROT_NONE = 0;
  private static final int MAP_SHARED = 0x1;
  private static final int MAP_FIXED = 0x10;
  private static final int MAP_ANONYMOUS =
      System.getProperty("os.name", "").equals("Linux") ? 0x20 : 0x1000;

  private static final BlockType ANONYMOUS =
      BlockType.memory(SourceNames.MMAP, Ownership.PROGRAM_OR_C);

  /** Shared memory too, which the kernel counts as a file's. */
  private static final BlockType OF_A_FILE =
      BlockType.memory(SourceNames.MAPPING, Ownership.PROGRAM_OR_C);

  private final Ledger ledger;
  private final UnmappedRanges unmapped;
  private final NavigableMap<Long, Mapping> live = new TreeMap<>();
  private final Set<String> sitesUnmappedInJava = ConcurrentHashMap.newKeySet();
  private final Set<String> sitesUnmappedInC = ConcurrentHashMap.newKeySet();

  private final class Mapping extends Entry {
    /** The rest of a larger one, which the program may know only by an offset. */
    private final boolean remnant;

    Mapping(Birth birth, long address, boolean remnant) {
      super(birth, address);
      this.remnant = remnant;
    }

    long end() {
      return wholePages(high());
    }

    @Override
    public boolean mayBecomeInaccessible() {
      return true;
    }

    /**
     * A site whose mappings Java never unmaps may hand a few to C. Had C unmapped any of many, the
     * system would say so, or would have given its addresses out again.
     */
    @Override
    public boolean mayBeReleasedUnseen() {
      String site = origin().stack().site();
      return remnant
          || (origin().liveCount() <= FEW && !sitesUnmappedInJava.contains(site))
          || sitesUnmappedInC.contains(site)
          || !UnmappedRanges.isMapped(address());
    }
  }

  NativeMappings(Ledger ledger, UnmappedRanges unmapped) {
    this.ledger = ledger;
    this.unmapped = unmapped;
    ledger
        .stacks()
        .whenUnloaded(
            gone -> {
              sitesUnmappedInJava.removeIf(gone::haveSite);
              sitesUnmappedInC.removeIf(gone::haveSite);
            });
  }

  /**
   * After {@code mmap}. A fixed mapping as a rule replaces part of another, and ends with that one.
   * An inaccessible one only reserves addresses. Neither is a block.
   */
  public void mapped(
      SourceContext context, long address, long length, long protection, long flags) {
    if (address == MAP_FAILED || (flags & MAP_FIXED) != 0) {
      return;
    }
    BlockType type =
        (flags & (MAP_ANONYMOUS | MAP_SHARED)) == MAP_ANONYMOUS ? ANONYMOUS : OF_A_FILE;
    Birth birth = protection == PROT_NONE ? null : context.births().birth(type, length);
    synchronized (this) {
      writeOff(address, length);
      if (birth != null) {
        admit(birth, address, false);
      }
    }
  }

  /** Before {@code munmap}, since the system may give the addresses to another thread at once. */
  public synchronized void unmapping(long address, long length) {
    if (length <= 0 || address != wholePages(address)) {
      // The call will fail.
      return;
    }
    long end = wholePages(address + length);
    for (Mapping mapping : take(address, end)) {
      ledger.release(mapping, ledger.here());
      if (!keepOutside(mapping, address, end)) {
        sitesUnmappedInJava.add(mapping.origin().stack().site());
        unmapped.add(mapping);
      }
    }
  }

  /** After {@code mremap}. The mapping keeps the line that made it. */
  public synchronized void remapped(long from, long oldLength, long to, long length) {
    if (to == MAP_FAILED) {
      return;
    }
    long end = wholePages(from + oldLength);
    List<Mapping> moved = take(from, end);
    writeOff(to, length);
    for (Mapping mapping : moved) {
      ledger.release(mapping, ledger.here());
      keepOutside(mapping, from, end);
    }
    if (!moved.isEmpty()) {
      Mapping first = moved.get(0);
      admit(ledger.rebirth(first, length, first.weight()), to, first.remnant);
    }
  }

  /** Whether the address is just past one, where C may be given it as the end of a range. */
  synchronized boolean endsAt(long address) {
    Map.Entry<Long, Mapping> before = live.lowerEntry(address);
    return before != null && before.getValue().end() == address;
  }

  /** The addresses have come round again, so C unmapped whatever had them. */
  private void writeOff(long address, long length) {
    for (Mapping stale : take(address, address + length)) {
      ledger.writeOff(stale);
      sitesUnmappedInC.add(stale.origin().stack().site());
    }
  }

  /** Removes those that overlap a range. */
  private List<Mapping> take(long from, long to) {
    Map.Entry<Long, Mapping> before = live.lowerEntry(from);
    long first = before != null && before.getValue().end() > from ? before.getKey() : from;
    Map<Long, Mapping> overlapping = live.subMap(first, Math.max(first, to));
    List<Mapping> taken = new ArrayList<>(overlapping.values());
    overlapping.clear();
    return taken;
  }

  /** Makes blocks of the parts of a mapping that lie outside a range, and says if there are any. */
  private boolean keepOutside(Mapping mapping, long from, long to) {
    long head = from - mapping.address();
    long tail = mapping.high() - to;
    if (head > 0) {
      admit(ledger.rebirth(mapping, head, mapping.weight()), mapping.address(), mapping.remnant);
    }
    if (tail > 0) {
      admit(ledger.rebirth(mapping, tail, mapping.weight()), to, true);
    }
    return head > 0 || tail > 0;
  }

  private void admit(Birth birth, long address, boolean remnant) {
    Mapping mapping = new Mapping(birth, address, remnant);
    ledger.admit(mapping);
    live.put(address, mapping);
  }

  private static long wholePages(long address) {
    long page = UnsafeMemory.pageSize();
    return (address + page - 1) & -page;
  }
}
