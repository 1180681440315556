package dev.memwake.internal.search;

import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Origins;
import dev.memwake.internal.search.HeapWalker.Budget;
import dev.memwake.internal.search.ReferencePath.Root;
import java.io.IOException;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The search for the holders of some blocks. It may be run again: the program goes on meanwhile,
 * and one run can miss a block that is changing hands. A later run seeks only what is missing.
 */
public final class Search {
  /** What a search keeps for each block, with the caller's own lists of them. */
  public static final int HEAP_PER_BLOCK = 96;

  /** Since the last run, a variable may have gone out of scope, and a cleaner may have run. */
  private static final Set<Root> FLEETING = EnumSet.of(Root.LOCAL, Root.CLEANER);

  private final Roots roots;
  private final SearchTargets targets;
  private final HeapRoom room;
  private final InnerPointers inner = new InnerPointers();
  private final @Nullable Duration limit;
  private @Nullable CleanerClaims claims;
  private Coverage coverage = Coverage.CUT_SHORT;
  private boolean sawAllCleaners;

  /** How far the last run got. */
  public enum Coverage {
    /** A block that it did not find is in none of the places that it was to read. */
    COMPLETE,
    /** It could not read some class or some native memory. */
    PARTLY_UNREADABLE,
    /** It ran out of room or time. */
    CUT_SHORT
  }

  /** Each run takes no longer than the limit, if there is one. */
  public Search(Roots roots, List<Entry> entries, HeapRoom room, @Nullable Duration limit) {
    this.roots = roots;
    this.targets = new SearchTargets(entries);
    this.room = room;
    this.limit = limit;
  }

  /**
   * Searches the heap, the cleaners and native memory, until it has found every block.
   *
   * @param origins whose live blocks may hold addresses
   * @param mayBeUntracked whether a block's address may also be in memory that is not tracked
   * @param allCleaners whether to go on until it has seen the program's own phantom references too
   */
  public void run(Origins origins, Predicate<Entry> mayBeUntracked, boolean allCleaners) {
    targets.forgetPathsFrom(FLEETING);
    room.giveBack(claims == null ? 0 : claims.heapTaken());
    claims = null;
    boolean wantsCleaners = targets.entries.stream().anyMatch(e -> e.origin().needsRelease());
    boolean hasOtherCleaners = wantsCleaners && roots.hasOtherCleaners();
    targets.exhaustive = allCleaners && hasOtherCleaners;
    walk(
        targets,
        walker -> {
          roots.walkAll(walker);
          boolean stoppedEarly = walker.isDone();
          if (wantsCleaners) {
            readCleaners(walker, stoppedEarly);
          }
          sawAllCleaners = !hasOtherCleaners || !stoppedEarly;
          if (targets.missesAddresses()) {
            scanNativeMemory(walker, origins, mayBeUntracked);
          }
        });
    CleanerClaims found = claims;
    if (found != null) {
      Coverage ofBlocks = coverage;
      if (!found.isReached()) {
        walk(found, roots::walkAll);
      }
      found.noteThoseDue(coverage == Coverage.COMPLETE);
      coverage = ofBlocks;
    }
  }

  /** Searches the heap for class loaders, which are the blocks' owners. */
  public void runForLoaders() {
    targets.forgetPathsFrom(FLEETING);
    List<Class<?>> ofLoaders = List.copyOf(targets.ownerClasses);
    targets.ownerClasses.add(Class.class);
    Stream.of(roots.context().classes().loaded())
        .filter(this::hasMissingLoader)
        .forEach(targets.ownerClasses::add);
    walk(targets, walker -> roots.walkForLoaders(walker, this::hasMissingLoader));
    // A class that is kept here would keep its loader through the next collection.
    targets.ownerClasses.clear();
    targets.ownerClasses.addAll(ofLoaders);
  }

  /** Searches only what one object leads to, and no further than so many objects. */
  public void runFrom(Object root, int mostObjects) {
    Budget budget = new Budget(room, mostObjects, OptionalLong.empty());
    try (HeapWalker walker = new HeapWalker(roots.context(), targets, budget)) {
      walker.reach(root, walker.threads);
      walker.walk();
      walker.resume(walker.detours);
    } catch (CutShort e) {
      // What was found stands.
    }
  }

  public Coverage coverage() {
    return coverage;
  }

  /** Whether a block on which there is no {@link #claimOn claim} has no cleaner. */
  public boolean sawAllCleaners() {
    return sawAllCleaners && coverage != Coverage.CUT_SHORT;
  }

  /** The path to the entry at this place in the list. */
  public @Nullable ReferencePath pathTo(int index) {
    return targets.pathTo(index);
  }

  /** Tells apart the threads and connections that have equal paths. */
  public int holderOf(int index) {
    return targets.holderOf(index);
  }

  public CleanerClaims.@Nullable Claim claimOn(int index) {
    return claims == null ? null : claims.on(index);
  }

  /** The cleaners that the JDK lists, which takes no walk of the rest of the heap. */
  static void forEachListedCleaner(Roots roots, Budget budget, Consumer<Reference<?>> action) {
    Goal lists =
        new Goal() {
          @Override
          public boolean enters(Class<?> type) {
            return Roots.leadsToCleaners(type);
          }
        };
    try (HeapWalker walker = new HeapWalker(roots.context(), lists, budget)) {
      roots.walkCleanerLists(walker);
      while (walker.cleaners.size() > 0) {
        action.accept((Reference<?>) walker.cleaners.take());
      }
    }
  }

  /** Even the smallest objects, each looked into several times, would not use it up. */
  static Budget budget(HeapRoom room, @Nullable Duration limit) {
    return new Budget(
        room,
        Runtime.getRuntime().totalMemory() / 2,
        limit == null
            ? OptionalLong.empty()
            : OptionalLong.of(System.nanoTime() + limit.toNanos()));
  }

  private void walk(Goal goal, Consumer<HeapWalker> plan) {
    coverage = Coverage.COMPLETE;

    try (HeapWalker walker = new HeapWalker(roots.context(), goal, budget(room, limit))) {
      plan.accept(walker);
      coverage = walker.layouts.isComplete() ? coverage : Coverage.PARTLY_UNREADABLE;
    } catch (CutShort e) {
      coverage = Coverage.CUT_SHORT;
    }
  }

  private void readCleaners(HeapWalker walker, boolean stoppedEarly) {
    CleanerClaims found = new CleanerClaims(targets, room);
    claims = found;
    if (stoppedEarly) {
      forEachListedCleaner(roots, budget(room, limit), cleaner -> found.read(cleaner, walker));
    }
    while (walker.cleaners.size() > 0) {
      found.read((Reference<?>) walker.cleaners.take(), walker);
      walker.walk();
    }
  }

  private void scanNativeMemory(
      HeapWalker walker, Origins origins, Predicate<Entry> mayBeUntracked) {
    inner.beginRun();
    try (NativeScan scan = new NativeScan(targets, walker, inner)) {
      scan.inFoundBlocks();
      if (isAnyUnseen(entry -> !entry.isBornInC())) {
        scan.inOtherBlocks(origins);
      }
      if (isAnyUnseen(mayBeUntracked)) {
        scan.inUntrackedMemory();
      }
    } catch (IOException unreadable) {
      coverage = Coverage.PARTLY_UNREADABLE;
    }
  }

  private boolean isAnyUnseen(Predicate<Entry> wanted) {
    return IntStream.range(0, targets.entries.size())
        .filter(targets::isAddressUnseen)
        .mapToObj(targets.entries::get)
        .anyMatch(entry -> entry.origin().needsRelease() && wanted.test(entry));
  }

  private boolean hasMissingLoader(Class<?> type) {
    boolean[] missing = {false};
    ClassLoader loader = type.getClassLoader();
    if (loader != null) {
      targets.forEachOwnedBy(loader, index -> missing[0] = targets.pathTo(index) == null);
    }
    return missing[0];
  }
}
