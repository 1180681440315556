package dev.memwake.internal.search;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.search.ReferencePath.Root;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The blocks that a search is after, by owner or by address, and where each has been found. */
final class SearchTargets implements Goal {
  /** Processors ignore the top 16 bits of an address, so programs keep tags there. */
  private static final long ADDRESS_BITS = (1L << 48) - 1;

  final List<Entry> entries;
  final Set<Class<?>> ownerClasses = Collections.newSetFromMap(new IdentityHashMap<>());

  /** Whether a walk goes on to the end, even once every block is found. */
  boolean exhaustive;

  private final @Nullable ReferencePath[] paths;
  private final int[] holders;

  /** The entries that are sought, and have no path yet or one that may be bettered. */
  private final BitSet missing = new BitSet();

  private final BitSet byAddress = new BitSet();
  private int missingOwners;
  private int missingAddresses;

  /** The identity hash of each owner, above the index of its entry. Sorted. */
  private final long[] owners;

  private final long[] starts;
  private final int[] entryAtStart;
  private final long lowest;
  private long span;
  private int lastPlace;

  SearchTargets(List<Entry> entries) {
    this.entries = entries;
    this.paths = new ReferencePath[entries.size()];
    this.holders = new int[entries.size()];
    LongStream.Builder hashes = LongStream.builder();
    LongStream.Builder addresses = LongStream.builder();
    for (int index = 0; index < entries.size(); index++) {
      Entry entry = entries.get(index);
      Object owner = ownerOf(entry);
      if (owner != null) {
        ownerClasses.add(owner.getClass());
        hashes.add((long) System.identityHashCode(owner) << Integer.SIZE | index);
        seek(index);
      } else if (entry.owner() == null && entry.address() != 0) {
        addresses.add(entry.address());
        byAddress.set(index);
        seek(index);
      }
    }
    this.owners = hashes.build().toArray();
    this.starts = addresses.build().toArray();
    Arrays.sort(owners);
    Arrays.sort(starts);
    this.lowest = starts.length == 0 ? 0 : starts[0];
    this.entryAtStart = new int[starts.length];
    byAddress.stream().forEach(this::index);
  }

  /** Null if the block has no owner, or that has been collected. */
  static @Nullable Object ownerOf(Entry entry) {
    Reference<Object> owner = entry.owner();
    return owner == null ? null : Fields.referentOf(owner);
  }

  @Override
  public boolean isReached() {
    return missingOwners + missingAddresses == 0 && !exhaustive;
  }

  @Override
  public boolean wants(Class<?> type) {
    return ownerClasses.contains(type);
  }

  @Override
  public void meet(Object object, ReferencePath path, int holder) {
    forEachOwnedBy(object, index -> found(index, path, holder));
    // An object keeps its class, and a class its loader.
    Object loader = (object instanceof Class<?> type ? type : object.getClass()).getClassLoader();
    if (loader != null) {
      forEachOwnedBy(loader, index -> found(index, path, holder));
    }
  }

  @Override
  public @Nullable SearchTargets addresses() {
    return starts.length > 0 ? this : null;
  }

  boolean missesAddresses() {
    return missingAddresses > 0;
  }

  /** Whether the entry has no path yet, or one that may be bettered. */
  boolean isSought(int index) {
    return missing.get(index);
  }

  /** Whether the entry is known only by its address, and has no path at all. */
  boolean isAddressUnseen(int index) {
    return byAddress.get(index) && paths[index] == null && entries.get(index).isLive();
  }

  @Nullable ReferencePath pathTo(int index) {
    return paths[index];
  }

  int holderOf(int index) {
    return holders[index];
  }

  /** The index of the entry that the word points to or into, or -1. */
  int at(long word) {
    long address = word & ADDRESS_BITS;
    int index = untaggedAt(address);
    // A random number seldom passes for a block's very start, as it would for its inside.
    return index < 0 || address == word || startsAt(index, address & -Long.BYTES) ? index : -1;
  }

  int untaggedAt(long word) {
    if (word < lowest || word - lowest >= span) {
      return -1;
    }
    int index = entryAtStart[placeAtOrBelow(word)];
    Entry entry = entries.get(index);
    return word - entry.address() < Math.max(1, entry.size()) ? index : -1;
  }

  boolean startsAt(int index, long word) {
    return entries.get(index).address() == word;
  }

  /** Gives the index of each entry that is known by address and overlaps a range, lowest first. */
  void forEachIn(long from, long to, IntConsumer action) {
    for (int place = Math.max(0, placeAtOrBelow(from));
        place < starts.length && starts[place] < to;
        place++) {
      if (entries.get(entryAtStart[place]).high() > from) {
        action.accept(entryAtStart[place]);
      }
    }
  }

  /** Gives the index of each entry that the object owns. An arena's scope owns many. */
  void forEachOwnedBy(Object object, IntConsumer action) {
    long hash = System.identityHashCode(object);
    int place = Arrays.binarySearch(owners, hash << Integer.SIZE);
    for (place = place < 0 ? -place - 1 : place;
        place < owners.length && owners[place] >> Integer.SIZE == hash;
        place++) {
      Reference<Object> owner = entries.get((int) owners[place]).owner();
      if (owner != null && owner.refersTo(object)) {
        action.accept((int) owners[place]);
      }
    }
  }

  /** The first path to a block counts. Returns whether this is it. */
  boolean found(int index, ReferencePath path, int holder) {
    if (!missing.get(index)) {
      return false;
    }
    paths[index] = path;
    holders[index] = holder;
    stopSeeking(index);
    return true;
  }

  /**
   * The same, for a path that any of {@link #found} replaces, and any other if it is only native.
   */
  boolean foundForNow(int index, ReferencePath path, int holder) {
    ReferencePath known = paths[index];
    boolean isBetter =
        known == null || (known.root() == Root.NATIVE_MEMORY && path.root() != Root.NATIVE_MEMORY);
    if (!missing.get(index) || !isBetter) {
      return false;
    }
    paths[index] = path;
    holders[index] = holder;
    return true;
  }

  /** Readies another search. A path stays unless it starts at a root that may be gone by now. */
  void forgetPathsFrom(Set<Root> roots) {
    for (int index = 0; index < paths.length; index++) {
      ReferencePath path = paths[index];
      Entry entry = entries.get(index);
      if (!entry.isLive()) {
        stopSeeking(index);
      } else if (entry.isOwnerCollected()) {
        paths[index] = null;
        stopSeeking(index);
      } else if (path != null && roots.contains(path.root())) {
        paths[index] = null;
        seek(index);
      }
    }
  }

  private void seek(int index) {
    if (!missing.get(index)) {
      missing.set(index);
      countMissing(index, 1);
    }
  }

  private void stopSeeking(int index) {
    if (missing.get(index)) {
      missing.clear(index);
      countMissing(index, -1);
    }
  }

  private void countMissing(int index, int change) {
    if (byAddress.get(index)) {
      missingAddresses += change;
    } else {
      missingOwners += change;
    }
  }

  /** Two entries share an address if C freed the older unseen. Either then stands for it. */
  private void index(int index) {
    Entry entry = entries.get(index);
    int place = placeAtOrBelow(entry.address());
    for (int at = place; at >= 0 && starts[at] == entry.address(); at--) {
      entryAtStart[at] = index;
    }
    for (int at = place; at < starts.length && starts[at] == entry.address(); at++) {
      entryAtStart[at] = index;
    }
    span = Math.max(span, entry.high() - lowest);
  }

  /** Blocks that were made in turn mostly lie side by side, and are met in turn. */
  private int placeAtOrBelow(long address) {
    int place =
        lastPlace + 1 < starts.length && starts[lastPlace + 1] == address
            ? lastPlace + 1
            : lastPlace - 1;
    if (place < 0 || starts[place] != address) {
      place = Arrays.binarySearch(starts, address);
    }
    lastPlace = place >= 0 ? place : -place - 2;
    return lastPlace;
  }
}
