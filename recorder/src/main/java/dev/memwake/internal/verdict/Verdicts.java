package dev.memwake.internal.verdict;

import dev.memwake.format.Cause;
import dev.memwake.format.SourceNames;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Finding;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.search.CutShort;
import dev.memwake.internal.search.HeapRoom;
import dev.memwake.internal.search.InstanceSweep;
import dev.memwake.internal.search.LocalVariables;
import dev.memwake.internal.search.ReferencePath;
import dev.memwake.internal.search.ReferencePath.Root;
import dev.memwake.internal.search.Roots;
import dev.memwake.internal.search.Roots.Start;
import dev.memwake.internal.search.Search;
import dev.memwake.internal.search.SearchContext;
import dev.memwake.internal.search.UseProbe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges a ledger's live blocks: at exit, at a dump and at the end of a test. */
public final class Verdicts {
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
  private static final VerdictPoint GLANCE = VerdictPoint.DUMP.within(Duration.ofSeconds(2));

  /** A search that nobody has asked for, and that a later one replaces. */
  private static final VerdictPoint AHEAD = VerdictPoint.DUMP.within(Duration.ofMinutes(2));

  /** Blocks from several stacks may make one pile, so an origin with fewer than a pile counts. */
  private static final int BLOCKS_WORTH_WATCHING = 4;

  private static final int FIELDS_OF_A_HANDLER = 3;
  private static final int TICKS_ALL_PROBED = 64;
  private static final int TICKS_PER_LATER_PROBE = 8;

  private final Ledger ledger;
  private final KnownHolders known;
  private final LocalVariables locals;
  private final UseProbe useProbe = new UseProbe();
  private final List<Runnable> afterEachSearch = new CopyOnWriteArrayList<>();
  private volatile @Nullable SearchContext context;
  private int ticks;
  private volatile LongSupplier spare = () -> Long.MAX_VALUE;

  /** The rulings on live blocks, and the leaks among them. */
  public record Survey(List<Ruling> rulings, List<Finding> leaks) {
    public static final Survey NONE = new Survey(List.of(), List.of());
  }

  public Verdicts(Ledger ledger, KnownHolders known) {
    this.ledger = ledger;
    this.known = known;
    this.locals = new LocalVariables(ledger.stacks().rules());
  }

  /** Without this there is no search, and no holder is known. */
  public void searchIn(SearchContext.Classes classes) {
    context = new SearchContext(classes, ledger.stacks().rules(), known);
  }

  /** Keeps each search to a share of the bytes that the process may take before it is killed. */
  public void keepWithin(LongSupplier spareBytes) {
    spare = spareBytes;
  }

  public LocalVariables locals() {
    return locals;
  }

  /**
   * For a source that hears of releases late, and must catch up with those made during a search.
   */
  public void afterEachSearch(Runnable catchUp) {
    afterEachSearch.add(catchUp);
  }

  /** Whether some live block could be a leak. */
  public boolean anyUnreleased() {
    return ledger.origins().all().stream()
        .anyMatch(origin -> origin.needsRelease() && origin.hasLiveEntries());
  }

  /**
   * Call it once a second, which is the clock that trends go by. Returns whether it would help to
   * hear which raw memory is being read.
   */
  public boolean tick() {
    ledger.origins().tick();
    // A long life needs no evidence from each of its seconds.
    return context != null
        && (++ticks < TICKS_ALL_PROBED || ticks % TICKS_PER_LATER_PROBE == 0)
        && probeUse();
  }

  /** Judges every live block. At exit, the ledger must be frozen first. */
  public Survey survey(VerdictPoint point) {
    if (context != null && point.ended()) {
      probeUse();
    }
    List<Ruling> rulings = conclude(each -> true, point, () -> {});
    return new Survey(
        rulings, leaksIn(rulings, point.ended() ? Cause.EXIT : Cause.LOST, any -> true));
  }

  /**
   * Judges the blocks of some origins as a dump would, for later censuses to repeat. It opens no
   * gap, and leaves out the blocks that it could say nothing of.
   *
   * @param pace called as the search goes on. It may pause, or throw {@link CutShort}.
   */
  public List<Ruling> judgeAhead(Predicate<Origin> wanted, Runnable pace) {
    return conclude(wanted.and(each -> each.ownership() != Ownership.JVM), AHEAD, pace).stream()
        .filter(ruling -> ruling.heldBy() != null || ruling.handled() != null)
        .filter(ruling -> ruling.reason() != Reason.NOT_CONFIRMED)
        .toList();
  }

  /** What still stands of rulings that were made ahead. */
  public Survey surveyOf(List<Ruling> earlier) {
    return new Survey(
        earlier,
        leaksIn(earlier, Cause.LOST, entry -> entry.isLive() && !entry.origin().isSettled()));
  }

  /** Loaders go first, since the search for blocks takes every class for a root. */
  private List<Ruling> conclude(Predicate<Origin> wanted, VerdictPoint point, Runnable pace) {
    List<Ruling> rulings =
        new ArrayList<>(
            judge(wanted.and(Verdicts::isOfLoaders), point, pace, Assessment::conclude));
    rulings.addAll(
        judge(
            wanted.and(each -> !each.isSilent() && !isOfLoaders(each)),
            point,
            pace,
            Assessment::conclude));
    return rulings;
  }

  private List<Finding> leaksIn(List<Ruling> rulings, Cause cause, Predicate<Entry> counts) {
    List<Finding> leaks = new ArrayList<>();
    for (Ruling ruling : rulings.stream().filter(Ruling::isNewLeak).toList()) {
      for (List<Entry> alike :
          ruling.entries().stream()
              .filter(counts)
              .collect(Collectors.groupingBy(Entry::historyId))
              .values()) {
        Entry oldest = Collections.min(alike, Comparator.comparingLong(Entry::id));
        leaks.add(ledger.draft(Fault.leak(oldest, cause, null, ruling.heldBy()), alike));
      }
    }
    return leaks;
  }

  /** Whether an origin has made blocks for some seconds, and has many left. */
  public static boolean keepsGaining(Origin origin) {
    return Reason.of(origin) == Reason.NOT_JUDGED
        && origin.stats().ticksWithBirths() > 2
        && origin.liveCount() >= BLOCKS_WORTH_WATCHING;
  }

  /** Says who holds the blocks of some origins at this moment, with one short search. */
  public List<Ruling> glanceAt(Predicate<Origin> wanted) {
    return judge(wanted.and(origin -> !isOfLoaders(origin)), GLANCE, () -> {}, Assessment::glance);
  }

  /** Judges these blocks. It costs nothing if there are none. */
  public List<Ruling> judge(List<Entry> entries, VerdictPoint point) {
    return withRoomFor(
        entries.size(),
        point,
        () -> {},
        room -> assess(entries, point, room, Assessment::conclude));
  }

  /** Finds the objects of exactly these classes, up to a number. It needs the agent. */
  public InstanceSweep sweep(Set<Class<?>> classes, int most) {
    return new InstanceSweep(Objects.requireNonNull(context), classes, most);
  }

  /** Those of the blocks that a thread has in its thread-locals, with one or a few in each. */
  public List<Entry> inThreadLocalsOf(Thread thread, List<Entry> entries) {
    List<Entry> found =
        heldBy(
            thread,
            10_000,
            entries,
            (entry, holder) -> holder.container() == Holder.Container.VARIABLES);
    Map<Origin, Long> counts =
        found.stream().collect(Collectors.groupingBy(Entry::origin, Collectors.counting()));
    return found.stream()
        .filter(entry -> counts.getOrDefault(entry.origin(), 0L) <= Trend.FEW)
        .toList();
  }

  /**
   * Those of the blocks that an event loop's connections and tasks hold. A handler also leads to
   * the rest of the program, so only its own fields count, unless the block is one of the loop's
   * buffers.
   */
  public List<Entry> inUseBy(Object loop, List<Entry> entries) {
    return heldBy(
        loop,
        1_000_000,
        entries,
        (entry, holder) ->
            holder.connection()
                && (holder.fieldsPastConnection() <= FIELDS_OF_A_HANDLER
                    || entry.origin().blockType().source().equals(SourceNames.NETTY)));
  }

  private boolean probeUse() {
    List<Origin> unproven =
        ledger.origins().all().stream().filter(Verdicts::mayBeCapacity).toList();
    useProbe.look(unproven);
    return unproven.stream().anyMatch(origin -> origin.blockType().isRawMemory());
  }

  private static boolean mayBeCapacity(Origin origin) {
    boolean churns = origin.stats().releases() > origin.liveCount();
    return origin.needsRelease()
        && origin.liveCount() >= (churns ? Trend.FEW : BLOCKS_WORTH_WATCHING);
  }

  private List<Ruling> judge(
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
        ledger.openGap(NO_ROOM);
      }
      return List.of();
    }
  }

  private List<Ruling> assess(
      List<Entry> entries,
      VerdictPoint point,
      HeapRoom room,
      Function<Assessment, List<Ruling>> depth) {
    SearchContext known = context;
    if (known == null) {
      return depth.apply(new Assessment(ledger, point, entries, null, allCleaners -> {}));
    }
    Search search = new Search(rootsAt(point, known), entries, room, point.searchLimit());
    Consumer<Boolean> run =
        entries.stream().allMatch(entry -> isOfLoaders(entry.origin()))
            ? allCleaners -> search.runForLoaders()
            : allCleaners -> {
              search.run(
                  ledger.origins(), entry -> mayBeInUntrackedMemory(entry, point), allCleaners);
              if (point.ended() && !point.isTest()) {
                afterEachSearch.forEach(Runnable::run);
              }
            };
    Assessment assessment =
        new Assessment(
            ledger, point, entries, new SearchResults(entries, search, this.known, room), run);
    List<Ruling> rulings = depth.apply(assessment);
    if (!assessment.isComplete() && isAskedFor(point)) {
      ledger.openGap(CUT_SHORT);
    }
    return rulings;
  }

  /** Only such a verdict leaves a gap if it falls short. */
  private static boolean isAskedFor(VerdictPoint point) {
    return point != GLANCE && point != AHEAD;
  }

  private boolean mayBeInUntrackedMemory(Entry entry, VerdictPoint point) {
    if (entry.isBornInC()) {
      return point.ended() && entry.origin().liveCount() >= LostRule.CALLS_IN_A_LEAK;
    }
    return ledger.hasMissedBlocks() && !point.isTest() && point != GLANCE;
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

  private List<Entry> heldBy(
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

  private static boolean isOfLoaders(Origin origin) {
    return SourceNames.endsWithALoader(origin.blockType().source());
  }
}
