package dev.memwake.internal.verdict;

import dev.memwake.format.Code;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.stack.FrameRules;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One search of the heap for the holders of some blocks. */
final class Search {
  private static final Duration LIMIT = Duration.ofSeconds(5);

  private final Quarry quarry;
  private final Layouts layouts;
  private final IdentityHashMap<Route, Holder> holders = new IdentityHashMap<>();
  private @Nullable CleanUps cleanUps;
  private boolean complete;

  /** An object that a search starts from. A class stands for its static fields. */
  record Start(Object object, Route route) {}

  Search(List<Entry> entries, Fields fields, FrameRules rules) {
    this.quarry = new Quarry(entries);
    this.layouts = new Layouts(fields, rules, quarry.ownerClasses);
  }

  /**
   * Searches the whole heap. Roots that come earlier win, so a path through the program's own
   * classes is preferred, and one that needs a weaker kind of root comes only when none does.
   */
  void everywhere(List<Start> first, Class<?>[] classes, List<Start> locals) {
    try (Visited visited = new Visited(Long.MAX_VALUE - 1)) {
      HeapWalker walker =
          new HeapWalker(layouts, quarry, visited, System.nanoTime() + LIMIT.toNanos());
      // A block that is found may still have a cleaner, and those can be anywhere.
      boolean wantsCleaners = quarry.entries.stream().anyMatch(e -> e.origin().needsRelease());
      walkFrom(first, walker, wantsCleaners);
      walkStatics(classes, true, walker, wantsCleaners);
      Threads.all().forEach(thread -> walker.reach(thread, walker.threads));
      walkStatics(classes, false, walker, wantsCleaners);
      walker.resume(walker.behindConnections);
      walker.walk(wantsCleaners);
      Layout ofClasses = layouts.ofClasses();
      Route aClass = new Route(Route.Root.STATIC, "a class");
      for (Class<?> type : classes) {
        walker.reachFields(type, ofClasses, aClass);
        walker.walk(wantsCleaners);
      }
      walkFrom(locals, walker, wantsCleaners);
      while (!walker.softlyHeld.isEmpty()) {
        walker.resume(walker.softlyHeld);
        walker.walk(wantsCleaners);
      }
      if (wantsCleaners) {
        readCleaners(walker);
      }
      new BlockContents(quarry, walker).follow();

      complete = layouts.isComplete();
    } catch (Visited.Full | OutOfMemoryError | IOException cutShort) {
      // What was found stands, and the rest is unknown.
    }
  }

  /**
   * Searches the whole heap for class loaders. The JVM lists a loader's classes until it unloads
   * them, so their static fields are roots only once the loader has been found.
   */
  void forLoaders(Class<?>[] classes) {
    List<Class<?>> waiting = new ArrayList<>(List.of(classes));
    quarry.ownerClasses.add(Class.class);
    waiting.stream().filter(this::hasMissingLoader).forEach(quarry.ownerClasses::add);
    try (Visited visited = new Visited(Long.MAX_VALUE - 1)) {
      HeapWalker walker =
          new HeapWalker(layouts, quarry, visited, System.nanoTime() + LIMIT.toNanos());
      Class<?>[] roots = takeRoots(waiting);
      walkStatics(roots, true, walker, false);
      Threads.all().forEach(thread -> walker.reach(thread, walker.threads));
      do {
        walkStatics(roots, false, walker, false);
        walker.resume(walker.behindConnections);
        walker.walk(false);
        roots = takeRoots(waiting);
        walkStatics(roots, true, walker, false);
      } while (roots.length > 0);
      complete = layouts.isComplete();
    } catch (Visited.Full | OutOfMemoryError cutShort) {
      // What was found stands, and the rest is unknown.
    }
  }

  /** Searches only what one object leads to, and no further than so many objects. */
  void from(Object root, int mostObjects) {
    try (Visited visited = new Visited(mostObjects)) {
      HeapWalker walker =
          new HeapWalker(layouts, quarry, visited, System.nanoTime() + LIMIT.toNanos());
      walkFrom(List.of(new Start(root, walker.threads)), walker, false);
      walker.resume(walker.behindConnections);
      walker.walk(false);
    } catch (Visited.Full cutShort) {
      // What was found stands.
    }
  }

  /** Searches the whole heap for objects that no entry has yet. */
  void sweep(Sweep sweep, Class<?>[] classes) {
    quarry.sweep = sweep;
    quarry.ownerClasses.addAll(sweep.classes);
    try {
      // These come first, or what is born during the search would seem to have no holder.
      List<Object> cleaners = cleanersOfTheJdk(classes);
      everywhere(List.of(), classes, List.of());
      for (Object cleaner : cleaners) {
        Object referent = Fields.referentOf(cleaner);
        if (referent != null) {
          sweep.meet(referent, null);
        }
      }
      sweep.complete = complete;
    } catch (Visited.Full | OutOfMemoryError cutShort) {
      // What was found stands.
    }
  }

  /** A cleaner knows its object even if that is garbage, or is held only by a local variable. */
  private List<Object> cleanersOfTheJdk(Class<?>[] classes) {
    try (Visited visited = new Visited(Long.MAX_VALUE - 1)) {
      HeapWalker walker =
          new HeapWalker(layouts, quarry, visited, System.nanoTime() + LIMIT.toNanos());
      Class<?>[] lists =
          Stream.of(classes)
              .filter(type -> type.getName().startsWith("jdk.internal.ref.Cleaner"))
              .toArray(Class<?>[]::new);
      walkStatics(lists, false, walker, true);
      return walker.cleaners;
    }
  }

  /** Whether a block that was not found is not there. */
  boolean isComplete() {
    return complete;
  }

  @Nullable Route routeTo(int index) {
    return quarry.routeTo(index);
  }

  /** The holder of the entry at this place in the list. */
  Holder holderOf(int index) {
    Route route = quarry.routeTo(index);
    Holder found = route == null ? null : holders.computeIfAbsent(route, Holder::at);
    Holder claim = cleanUps == null ? null : cleanUps.claimOn(index);
    if (claim == null || !quarry.entries.get(index).origin().needsRelease()) {
      return found != null ? found : complete ? Holder.NOWHERE : Holder.UNKNOWN;
    }
    if (found == null || found.place() == Holder.Place.CLEANER) {
      return claim;
    }
    // The program holds it too, which is the path that matters.
    return claim.place() == Holder.Place.STUCK_CLEANER ? found : found.in(Holder.Place.CLEANER);
  }

  private Class<?>[] takeRoots(List<Class<?>> waiting) {
    Class<?>[] roots =
        waiting.stream().filter(type -> !hasMissingLoader(type)).toArray(Class<?>[]::new);
    waiting.removeIf(type -> !hasMissingLoader(type));
    return roots;
  }

  private boolean hasMissingLoader(Class<?> type) {
    boolean[] missing = {false};
    ClassLoader loader = type.getClassLoader();
    if (loader != null) {
      quarry.forEachOwnedBy(loader, index -> missing[0] = quarry.routeTo(index) == null);
    }
    return missing[0];
  }

  private void walkFrom(List<Start> starts, HeapWalker walker, boolean toTheEnd) {
    for (Start start : starts) {
      if (start.object() instanceof Class<?> type) {
        walker.reachFields(type, layouts.variablesOf(type), start.route());
      } else {
        walker.reach(start.object(), start.route());
      }
      walker.walk(toTheEnd);
    }
  }

  private void walkStatics(Class<?>[] classes, boolean own, HeapWalker walker, boolean toTheEnd) {
    Route root = new Route(Route.Root.STATIC, "");
    for (Class<?> type : classes) {
      if (layouts.isOwn(type) == own && (toTheEnd || !quarry.isAllFound())) {
        walker.checkTime();
        walker.reachFields(type, layouts.staticsOf(type), root);
      }
    }
    walker.walk(toTheEnd);
  }

  /** Last, it follows what only a cleaner's action can reach, however far. */
  private void readCleaners(HeapWalker walker) {
    CleanUps found = new CleanUps(layouts, quarry, walker);
    List<Object> cleaners = List.copyOf(walker.cleaners);
    cleaners.forEach(found::read);
    cleanUps = found;
    Route root = new Route(Route.Root.CLEANER, "a cleaner");
    for (Object cleaner : cleaners) {
      Layout layout = layouts.of(cleaner);
      if (layout.shape() == Layout.Shape.PHANTOM_REFERENCE
          && layouts.codeOf(cleaner.getClass()) != Code.ALLOCATOR
          && !quarry.isAllFound()) {
        walker.reachFields(cleaner, layout, root);
        walker.walk(false);
      }
    }
  }
}
