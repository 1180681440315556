package dev.memwake.internal.verdict;

import dev.memwake.internal.ledger.Entry;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The blocks that a search is after, by owner or by address, and where each has been found. */
final class Quarry {
  final List<Entry> entries;
  final Set<Class<?>> ownerClasses = Collections.newSetFromMap(new IdentityHashMap<>());

  /** With one, the search goes on to the end. */
  @Nullable Sweep sweep;

  private final @Nullable Route[] routes;

  /** The identity hash of each owner, above the index of its entry. Sorted. */
  private final long[] owners;

  private final int[] byAddress;
  private final long[] starts;
  private final long lowest;
  private final long highest;
  private int missing;
  private int missingAddresses;

  Quarry(List<Entry> entries) {
    this.entries = entries;
    this.routes = new Route[entries.size()];
    LongStream.Builder hashes = LongStream.builder();
    List<Integer> addressed = new ArrayList<>();
    for (int index = 0; index < entries.size(); index++) {
      Reference<Object> reference = entries.get(index).owner();
      Object owner = reference == null ? null : Fields.referentOf(reference);
      if (owner != null) {
        ownerClasses.add(owner.getClass());
        hashes.add((long) System.identityHashCode(owner) << Integer.SIZE | index);
      } else if (isKnownByAddress(entries.get(index))) {
        addressed.add(index);
      }
    }
    addressed.sort(Comparator.comparingLong(index -> entries.get(index).address()));
    this.owners = hashes.build().sorted().toArray();
    this.byAddress = addressed.stream().mapToInt(Integer::intValue).toArray();
    this.starts = Arrays.stream(byAddress).mapToLong(i -> entries.get(i).address()).toArray();
    this.lowest = starts.length == 0 ? 0 : starts[0];
    this.highest = starts.length == 0 ? 0 : entries.get(byAddress[starts.length - 1]).high();
    this.missing = owners.length + starts.length;
    this.missingAddresses = starts.length;
  }

  static boolean isKnownByAddress(Entry entry) {
    return entry.owner() == null && entry.address() != 0;
  }

  boolean isAllFound() {
    return missing == 0 && sweep == null;
  }

  boolean wantsAddresses() {
    return starts.length > 0;
  }

  boolean missesAddresses() {
    return missingAddresses > 0;
  }

  @Nullable Route routeTo(int index) {
    return routes[index];
  }

  /** The index of the entry that the word points to, or -1. */
  int at(long word, boolean inside) {
    if (word < lowest || word >= highest) {
      return -1;
    }
    int place = Arrays.binarySearch(starts, word);
    if (place >= 0) {
      return byAddress[place];
    }
    int below = byAddress[-place - 2];
    Entry entry = entries.get(below);
    return inside && word < entry.address() + entry.size() ? below : -1;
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

  /** The first route to a block counts. */
  void found(int index, Route route, boolean byItsAddress) {
    if (routes[index] == null) {
      routes[index] = route;
      missing--;
      missingAddresses -= byItsAddress ? 1 : 0;
    }
  }
}
