package dev.memwake.internal.verdict;

import dev.memwake.format.SourceNames;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.search.CutShort;
import dev.memwake.internal.search.HeapRoom;
import dev.memwake.internal.search.LocalVariables;
import dev.memwake.internal.search.ReferencePath;
import dev.memwake.internal.search.ReferencePath.Root;
import dev.memwake.internal.search.Roots;
import dev.memwake.internal.search.Roots.Start;
import dev.memwake.internal.search.Search;
import dev.memwake.internal.search.SearchContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sets up each {@link Assessment}: its roots, its search, and the room that it may take. */
final class Assessor {
  private static final Gap CUT_SHORT =
      new Gap(
          "search-cut-short",
          "The search for who holds each block ran out of time or room, or met memory that it"
              + " cannot read. Blocks that it did not find are not called leaks.");

  private static final Gap NO_ROOM =
      new Gap(
          "not-judged",
          "The heap was too full to judge the live blocks. Give the JVM a larger one.");

  /** A search that keeps the program itself waiting. */
  static final VerdictPoint GLANCE = VerdictPoint.DUMP.within(Duration.ofSeconds(2));

  /** A search that nobody has asked for, and that a later one replaces. */
  static final VerdictPoint AHEAD = VerdictPoint.DUMP.within(Duration.ofMinutes(2));

  final LocalVariables locals;
  final List<Runnable> afterEachSearch = new CopyOnWriteArrayList<>();

  /** Null without the agent. */
  volatile @Nullable SearchContext context;

  /** The bytes that the process may take before it is killed. */
  volatile LongSupplier spare = () -> Long.MAX_VALUE;

  private final Ledger ledger;
  private final KnownHolders known;

  Assessor(Ledger ledger, KnownHolders known) {
    this.ledger = ledger;
    this.known = known;
    this.locals = new LocalVariables(ledger.stacks().rules());
  }

  List<Ruling> judge(List<Entry> entries, VerdictPoint point) {
    return withRoomFor(
        entries.size(),
        point,
        () -> {},
        room -> assess(entries, point, room, Assessment::conclude));
  }

  List<Ruling> judge(
      Predicate<Origin> wanted,
      VerdictPoint point,
      Runnable pace,
      Function<Assessment, List<Ruling>> depth) {
    long blocks = ledger.origins().all().stream().filter(wanted).mapToLong(Origin::liveCount).sum();
    return withRoomFor(
        blocks,
        point,
        pace,
        room -> assess(ledger.origins().liveEntries(wanted), point, room, depth));
  }

  private List<Ruling> withRoomFor(
      long blocks, VerdictPoint point, Runnable pace, Function<HeapRoom, List<Ruling>> work) {
    HeapRoom room = new HeapRoom(spare, pace);
    try {
      if (!room.tryTake(blocks * Search.HEAP_PER_BLOCK)) {
        if (point.ended()) {
          // Garbage counts as used.
          System.gc();
        }
        room.take(blocks * Search.HEAP_PER_BLOCK);
      }
      return blocks == 0 ? List.of() : work.apply(room);
    } catch (CutShort noRoom) {
      if (isAskedFor(point)) {
        ledger.gaps().open(NO_ROOM);
      }
      return List.of();
    }
  }

  private List<Ruling> assess(
      List<Entry> entries,
      VerdictPoint point,
      HeapRoom room,
      Function<Assessment, List<Ruling>> depth) {
    SearchContext searchable = context;
    if (searchable == null) {
      return depth.apply(new Assessment(ledger, point, entries, null, allCleaners -> {}));
    }
    Search search = new Search(rootsAt(point, searchable), entries, room, point.searchLimit());
    Consumer<Boolean> run =
        entries.stream().allMatch(entry -> isOfLoaders(entry.origin()))
            ? allCleaners -> search.runForLoaders()
            : allCleaners -> {
              search.run(ledger.origins(), mayBeInUntrackedMemory(point), allCleaners);
              if (point.ended() && !point.isTest()) {
                afterEachSearch.forEach(Runnable::run);
              }
            };
    Assessment assessment =
        new Assessment(
            ledger, point, entries, new SearchResults(entries, search, known, room), run);
    List<Ruling> rulings = depth.apply(assessment);
    if (!assessment.isComplete() && isAskedFor(point)) {
      ledger.gaps().open(CUT_SHORT);
    }
    return rulings;
  }

  /** Only such a verdict leaves a gap if it falls short. */
  private static boolean isAskedFor(VerdictPoint point) {
    return point != GLANCE && point != AHEAD;
  }

  private Predicate<Entry> mayBeInUntrackedMemory(VerdictPoint point) {
    boolean missed = ledger.gaps().hasMissedBlocks() && !point.isTest() && point != GLANCE;
    return entry ->
        entry.isBornInC()
            ? point.ended() && entry.origin().liveCount() >= LostRule.CALLS_IN_A_LEAK
            : missed;
  }

  private Roots rootsAt(VerdictPoint point, SearchContext context) {
    List<Start> first = new ArrayList<>();
    for (Object argument : point.closing()) {
      first.add(new Start(argument, new ReferencePath(Root.CLOSING, "an argument of the test")));
    }
    for (Object part : Objects.requireNonNullElse(point.test(), List.of())) {
      String text = part instanceof Class ? "" : "the instance of the test";
      first.add(new Start(part, new ReferencePath(Root.TEST, text)));
    }
    // At a glance the calling thread is the program's own.
    List<Start> here = point == GLANCE ? locals.startsHere() : List.of();
    return new Roots(
        context, first, () -> Stream.concat(here.stream(), locals.starts().stream()).toList());
  }

  /** Those of the blocks that one object leads to, by a path that is wanted. */
  List<Entry> heldBy(
      Object root, int mostObjects, List<Entry> entries, BiPredicate<Entry, Holder> wanted) {
    SearchContext searchable = context;
    HeapRoom room = new HeapRoom();
    if (searchable == null
        || entries.isEmpty()
        || !room.tryTake((long) entries.size() * Search.HEAP_PER_BLOCK)) {
      return List.of();
    }
    Search search = new Search(new Roots(searchable, List.of(), List::of), entries, room, null);
    search.runFrom(root, mostObjects);
    Map<ReferencePath, Holder> holders = new HashMap<>();
    return IntStream.range(0, entries.size())
        .filter(
            index -> {
              ReferencePath path = search.pathTo(index);
              return path != null
                  && wanted.test(
                      entries.get(index),
                      holders.computeIfAbsent(path, unused -> Holder.at(path, known)));
            })
        .mapToObj(entries::get)
        .toList();
  }

  static boolean isOfLoaders(Origin origin) {
    return SourceNames.endsWithALoader(origin.blockType().source());
  }
}
