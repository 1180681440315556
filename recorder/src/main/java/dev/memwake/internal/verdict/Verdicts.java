package dev.memwake.internal.verdict;

import dev.memwake.format.Cause;
import dev.memwake.format.SourceNames;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Finding;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.search.CutShort;
import dev.memwake.internal.search.InstanceSweep;
import dev.memwake.internal.search.LocalVariables;
import dev.memwake.internal.search.SearchContext;
import dev.memwake.internal.search.UseProbe;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Judges a ledger's live blocks: at exit, at a dump and at the end of a test. */
public final class Verdicts {

  private static final int BLOCKS_OF_A_GAIN = 4;

  private static final int FIELDS_OF_A_HANDLER = 3;

  private final Ledger ledger;
  private final KnownHolders known;
  private final Assessor assessor;
  private final UseProbe useProbe;

  /** The rulings on live blocks, and the leaks among them. */
  public record Survey(List<Ruling> rulings, List<Finding> leaks) {
    public static final Survey NONE = new Survey(List.of(), List.of());
  }

  public Verdicts(Ledger ledger, KnownHolders known) {
    this.ledger = ledger;
    this.known = known;
    this.assessor = new Assessor(ledger, known);
    this.useProbe = new UseProbe(ledger.origins());
  }

  /** Without this there is no search, and no holder is known. */
  public void searchIn(SearchContext.Classes classes) {
    assessor.context = new SearchContext(classes, ledger.stacks().rules(), known);
  }

  /** Keeps each search to a share of the bytes that the process may take before it is killed. */
  public void keepWithin(LongSupplier spareBytes) {
    assessor.spare = spareBytes;
  }

  public LocalVariables locals() {
    return assessor.locals;
  }

  /**
   * For a source that hears of releases late, and must catch up with those made during a search.
   */
  public void afterEachSearch(Runnable catchUp) {
    assessor.afterEachSearch.add(catchUp);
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
    return assessor.context != null && useProbe.lookIfDue();
  }

  /** Judges every live block. At exit, the ledger must be frozen first. */
  public Survey survey(VerdictPoint point) {
    if (assessor.context != null && point.ended()) {
      useProbe.look();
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
    return conclude(wanted.and(each -> each.ownership() != Ownership.JVM), Assessor.AHEAD, pace)
        .stream()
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
            assessor.judge(wanted.and(Assessor::isOfLoaders), point, pace, Assessment::conclude));
    rulings.addAll(
        assessor.judge(
            wanted.and(each -> !each.isSilent() && !Assessor.isOfLoaders(each)),
            point,
            pace,
            Assessment::conclude));
    // Record these now, or the survey would count them, and then the ledger would too.
    rulings.stream()
        .filter(ruling -> ruling.reason() == Reason.DROPPED)
        .forEach(ruling -> ruling.entries().forEach(ledger::reportDropped));
    return rulings;
  }

  private List<Finding> leaksIn(List<Ruling> rulings, Cause cause, Predicate<Entry> counts) {
    List<Finding> leaks = new ArrayList<>();
    for (Ruling ruling : rulings.stream().filter(Ruling::isNewLeak).toList()) {
      for (List<Entry> alike :
          ruling.entries().stream()
              .filter(entry -> counts.test(entry) && !entry.isReportedAsLeak())
              .collect(Collectors.groupingBy(Verdicts::kindOfLeak))
              .values()) {
        Entry oldest = Collections.min(alike, Comparator.comparingLong(Entry::id));
        leaks.add(ledger.findings().draft(Fault.leak(oldest, cause, null, ruling.heldBy()), alike));
      }
    }
    return leaks;
  }

  /** A block that lacks its site is a finding by itself, until a census gives it a likely one. */
  private static List<Number> kindOfLeak(Entry entry) {
    return List.of(entry.historyId(), entry.lacksSite() ? entry.id() : 0);
  }

  /**
   * Whether an origin has made blocks for some seconds and has many left. One that lacks callers
   * need have only one, since a leak's later blocks are walked and go elsewhere.
   */
  public static boolean keepsGaining(Origin origin) {
    return Reason.of(origin) == Reason.NOT_JUDGED
        && (origin.stack().wasWalked()
            ? origin.stats().ticksWithBirths() > 2 && origin.liveCount() >= BLOCKS_OF_A_GAIN
            : origin.stats().ticks() > 2 && origin.liveCount() > 0);
  }

  /** Says who holds the blocks of some origins at this moment, with one short search. */
  public List<Ruling> glanceAt(Predicate<Origin> wanted) {
    return assessor.judge(
        wanted.and(origin -> !Assessor.isOfLoaders(origin)),
        Assessor.GLANCE,
        () -> {},
        Assessment::glance);
  }

  /** Judges these blocks. It costs nothing if there are none. */
  public List<Ruling> judge(List<Entry> entries, VerdictPoint point) {
    return assessor.judge(entries, point);
  }

  /** Finds the objects of exactly these classes, up to a number. It needs the agent. */
  public InstanceSweep sweep(Set<Class<?>> classes, int most) {
    return new InstanceSweep(Objects.requireNonNull(assessor.context), classes, most);
  }

  /** Those of the blocks that a thread has in its thread-locals, with one or a few in each. */
  public List<Entry> inThreadLocalsOf(Thread thread, List<Entry> entries) {
    List<Entry> found =
        assessor.heldBy(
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
    return assessor.heldBy(
        loop,
        1_000_000,
        entries,
        (entry, holder) ->
            holder.connection()
                && (holder.fieldsPastConnection() <= FIELDS_OF_A_HANDLER
                    || entry.origin().blockType().source().equals(SourceNames.NETTY)));
  }
}
