package dev.memwake.internal.verdict;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.search.CleanerClaims.Claim;
import dev.memwake.internal.search.HeapRoom;
import dev.memwake.internal.search.ReferencePath;
import dev.memwake.internal.search.ReferencePath.Root;
import dev.memwake.internal.search.Search;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the searches so far have shown of each block. Without the agent there are none. */
final class SearchResults {
  private static final int HEAP_PER_HOLDER = 2048;

  /** A block whose siblings have been seen to change hands can be missed twice by chance. */
  private static final int MISSES_AMONG_MOVERS = 4;

  private static final int MISSES = 2;

  private final List<Entry> entries;
  private final Search search;
  private final KnownHolders known;
  private final HeapRoom room;
  private final Map<ReferencePath, Holder> holders = new HashMap<>();
  private final byte[] misses;
  private final Set<Origin> moving = new HashSet<>();
  private Set<Origin> withStaleCopies = Set.of();

  SearchResults(List<Entry> entries, Search search, KnownHolders known, HeapRoom room) {
    this.entries = entries;
    this.search = search;
    this.known = known;
    this.room = room;
    this.misses = new byte[entries.size()];
  }

  Search search() {
    return search;
  }

  /** Call it after each run of the search. */
  void countMisses() {
    Set<Origin> moved = new HashSet<>();
    for (int index = 0; index < misses.length; index++) {
      if (misses[index] > 0 && isFound(index)) {
        moved.add(entries.get(index).origin());
      }
    }
    moving.addAll(moved);
    withStaleCopies = findOriginsWithStaleCopies();
    for (int index = 0; index < misses.length; index++) {
      if (isFound(index)) {
        misses[index] = 0;
      } else if (isComplete()) {
        misses[index] =
            (byte) (moved.contains(entries.get(index).origin()) ? 1 : misses[index] + 1);
      }
    }
  }

  boolean isComplete() {
    return search.coverage() == Search.Coverage.COMPLETE;
  }

  boolean wasCutShort() {
    return search.coverage() == Search.Coverage.CUT_SHORT;
  }

  /** Whether enough complete searches have missed the block. */
  boolean isSurelyMissing(int index) {
    return misses[index]
        >= (moving.contains(entries.get(index).origin()) ? MISSES_AMONG_MOVERS : MISSES);
  }

  /** The program's path to the block, or else its cleaner's. */
  @Nullable Holder holderOf(int index) {
    ReferencePath path = search.pathTo(index);
    Claim claim = search.claimOn(index);
    if (claim != null && (path == null || path.root() == Root.CLEANER)) {
      path = claim.path();
    }
    if (path == null
        || (!isFound(index) && withStaleCopies.contains(entries.get(index).origin()))) {
      return null;
    }
    return holders.computeIfAbsent(path, this::read);
  }

  /** Where most of an origin's missing blocks are nowhere, the addresses of the rest are stale. */
  private Set<Origin> findOriginsWithStaleCopies() {
    Map<Origin, Integer> lead = new HashMap<>();
    for (int index = 0; index < misses.length; index++) {
      if (!isFound(index) && entries.get(index).isLive()) {
        lead.merge(
            entries.get(index).origin(), search.pathTo(index) == null ? 1 : -1, Integer::sum);
      }
    }
    lead.values().removeIf(unseenOverSeen -> unseenOverSeen <= 0);
    return lead.keySet();
  }

  private boolean isFound(int index) {
    ReferencePath path = search.pathTo(index);
    return search.claimOn(index) != null || (path != null && path.root() != Root.NATIVE_MEMORY);
  }

  private Holder read(ReferencePath path) {
    room.take(HEAP_PER_HOLDER);
    return Holder.at(path, known);
  }
}
