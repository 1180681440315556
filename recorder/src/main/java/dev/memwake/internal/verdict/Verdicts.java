package dev.memwake.internal.verdict;

import dev.memwake.format.Cause;
import dev.memwake.format.SourceNames;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Finding;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.stack.FrameRules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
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
          "The search for who holds each block ran out of time or room, or met a class that it"
              + " cannot read. Blocks that it did not find were not judged.");

  private final Ledger ledger;
  private final FrameRules rules;
  private final LocalVariables locals;
  private volatile @Nullable Heap heap;

  /** The agent's view of the heap. */
  public interface Heap {
    Class<?>[] loadedClasses();

    /** A class's fields in the form that {@link Fields} reads, or null if they were not noted. */
    @Nullable String fieldsOf(Class<?> type);
  }

  /** The rulings on every live block, and the leaks among them. */
  public record Survey(List<Ruling> rulings, List<Finding> leaks) {
    public static final Survey NONE = new Survey(List.of(), List.of());
  }

  public Verdicts(Ledger ledger) {
    this.ledger = ledger;
    this.rules = ledger.stacks().rules();
    this.locals = new LocalVariables(rules);
  }

  /** Without this there is no search, and no holder is known. */
  public void searchIn(Heap heap) {
    this.heap = heap;
  }

  public LocalVariables locals() {
    return locals;
  }

  /** Whether some live block could be a leak. */
  public boolean anyUnreleased() {
    return ledger.origins().all().stream()
        .anyMatch(origin -> origin.needsRelease() && origin.hasLiveEntries());
  }

  /** Judges every live block. At exit, the ledger must be frozen first. */
  public Survey survey(Moment moment) {
    // Loaders go first, since the search for blocks takes every class for a root.
    List<Ruling> rulings =
        new ArrayList<>(judge(ledger.origins().liveEntries(Verdicts::isOfLoaders), moment));
    rulings.addAll(
        judge(
            ledger.origins().liveEntries(each -> !each.isSilent() && !isOfLoaders(each)), moment));
    List<Finding> leaks = new ArrayList<>();
    for (Ruling ruling : rulings.stream().filter(Ruling::isNewLeak).toList()) {
      Map<Integer, List<Entry>> byHistory =
          ruling.entries().stream().collect(Collectors.groupingBy(Entry::historyId));
      for (List<Entry> alike : byHistory.values()) {
        Entry oldest = Collections.min(alike, Comparator.comparingLong(Entry::id));
        Cause cause = moment == Moment.DUMP ? Cause.LOST : Cause.EXIT;
        leaks.add(ledger.draft(Fault.leak(oldest, cause, null, ruling.heldBy()), alike));
      }
    }
    return new Survey(rulings, leaks);
  }

  /** Judges these blocks. It costs nothing if there are none. */
  public List<Ruling> judge(List<Entry> entries, Moment moment) {
    if (entries.isEmpty()) {
      return List.of();
    }
    Inquiry inquiry = inquiry(entries, moment, false);
    List<Ruling> rulings = inquiry.conclude();
    if (!inquiry.isComplete()) {
      ledger.openGap(CUT_SHORT);
    }
    return rulings;
  }

  /** Finds the objects of exactly these classes, up to a number. It needs the agent. */
  public Sweep sweep(Set<Class<?>> classes, int most) {
    Heap known = Objects.requireNonNull(heap);
    Sweep sweep = new Sweep(classes, most);
    new Search(List.of(), new Fields(known), rules).sweep(sweep, known.loadedClasses());
    return sweep;
  }

  /** Says who holds these blocks at this moment, the calling thread's variables included. */
  List<Ruling> glanceAt(List<Entry> entries) {
    return entries.isEmpty() ? List.of() : inquiry(entries, Moment.DUMP, true).glance();
  }

  /** Those of the blocks that a thread has in its thread-locals. */
  public List<Entry> inThreadLocalsOf(Thread thread, List<Entry> entries) {
    return heldBy(
        thread,
        10_000,
        entries,
        route ->
            route.passes(Role.VARIABLES)
                && Holder.at(route).place() != Holder.Place.OWN_COLLECTION);
  }

  /** Those of the blocks that an event loop's connections and tasks hold. */
  public List<Entry> inUseBy(Object loop, List<Entry> entries) {
    return heldBy(loop, 1_000_000, entries, route -> route.inUse);
  }

  private List<Entry> heldBy(
      Object root, int mostObjects, List<Entry> entries, Predicate<Route> wanted) {
    Heap known = heap;
    if (known == null || entries.isEmpty()) {
      return List.of();
    }
    Search search = new Search(entries, new Fields(known), rules);
    search.from(root, mostObjects);
    return IntStream.range(0, entries.size())
        .filter(index -> Stream.ofNullable(search.routeTo(index)).anyMatch(wanted))
        .mapToObj(entries::get)
        .toList();
  }

  private Inquiry inquiry(List<Entry> entries, Moment moment, boolean withOwnVariables) {
    Heap known = heap;
    if (known == null) {
      return new Inquiry(ledger, moment, entries, null);
    }
    return new Inquiry(
        ledger,
        moment,
        entries,
        wanted -> {
          Search search = new Search(wanted, new Fields(known), rules);
          if (wanted.stream().allMatch(entry -> isOfLoaders(entry.origin()))) {
            search.forLoaders(known.loadedClasses());
            return search;
          }
          List<Search.Start> variables = withOwnVariables ? locals.startsHere() : new ArrayList<>();
          variables.addAll(locals.starts());
          search.everywhere(firstRoots(moment), known.loadedClasses(), variables);
          return search;
        });
  }

  private static boolean isOfLoaders(Origin origin) {
    return origin.blockType().source().equals(SourceNames.CLASS_LOADER);
  }

  private static List<Search.Start> firstRoots(Moment moment) {
    List<Search.Start> roots = new ArrayList<>();
    for (Object argument : moment.closing()) {
      roots.add(
          new Search.Start(argument, new Route(Route.Root.CLOSING, "an argument of the test")));
    }
    for (Object part : Objects.requireNonNullElse(moment.test(), List.of())) {
      String text = part instanceof Class ? "" : "the instance of the test";
      roots.add(new Search.Start(part, new Route(Route.Root.TEST, text)));
    }
    return roots;
  }
}
