package dev.memwake.internal.verdict;

import dev.memwake.format.Code;
import dev.memwake.internal.ledger.Entry;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the blocks that a cleaner or a finalizer is written to release: those that its action has,
 * itself or in an object that it captured. What lies further off is shared with the whole program.
 */
final class CleanUps {
  /** A cleaner's action, the program's own phantom reference, or an object with a finalizer. */
  private static final int ACTION = 1;

  /** What that holds. Its collections may be a whole pool's, and say nothing of this clean-up. */
  private static final int STATE = 2;

  private static final int MOST_OBJECTS = 256;

  private final Layouts layouts;
  private final Quarry quarry;
  private final HeapWalker walker;
  private final Map<Integer, Holder> claims = new HashMap<>();

  private record Visit(Object object, Route route, int depth, boolean inCollection) {
    boolean isTelling() {
      return !inCollection || depth <= ACTION;
    }
  }

  CleanUps(Layouts layouts, Quarry quarry, HeapWalker walker) {
    this.layouts = layouts;
    this.quarry = quarry;
    this.walker = walker;
  }

  /** The clean-up that has this entry of the quarry, if any has. */
  @Nullable Holder claimOn(int index) {
    return claims.get(index);
  }

  /** Call it once the walker has been everywhere that the program can reach. */
  void read(Object cleaner) {
    walker.checkTime();
    Object referent = Fields.referentOf(cleaner);
    boolean isFinalizer = layouts.of(cleaner).shape() == Layout.Shape.FINAL_REFERENCE;
    Object action = isFinalizer ? referent : cleaner;
    // An allocator's own safety net does not relieve the program of closing what it was given.
    if (action == null || layouts.codeOf(action.getClass()) == Code.ALLOCATOR) {
      return;
    }
    Map<Integer, Route> held = new HashMap<>();
    int depth = layouts.codeOf(action.getClass()) == Code.JDK ? ACTION - 1 : ACTION;
    Route root = new Route(Route.Root.CLEANER, isFinalizer ? "a finalizer" : "a cleaner");
    boolean stuck =
        follow(new Visit(action, root, depth, false), isFinalizer ? null : referent, held);
    if (!held.isEmpty()) {
      boolean due = referent == null || !walker.hasReached(referent);
      Holder.Place place =
          stuck
              ? Holder.Place.STUCK_CLEANER
              : due ? Holder.Place.DUE_CLEANER : Holder.Place.CLEANER;
      held.forEach(
          (index, route) -> claims.merge(index, Holder.at(route).in(place), CleanUps::surer));
    }
  }

  /** Returns whether it came to the referent. */
  private boolean follow(Visit first, @Nullable Object referent, Map<Integer, Route> held) {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>(8));
    Deque<Visit> queue = new ArrayDeque<>(List.of(first));
    seen.add(first.object());
    boolean stuck = false;
    for (int budget = MOST_OBJECTS; budget > 0 && !queue.isEmpty(); ) {
      Visit visit = queue.remove();
      Layout layout = layouts.of(visit.object());
      // An arena keeps its clean-ups in a linked list of any length.
      budget -= visit.object().getClass().getName().startsWith("jdk.internal.foreign.") ? 0 : 1;
      walker.checkTime();
      if (visit != first && visit.object() == referent) {
        stuck = true;
      }
      if (visit.isTelling()) {
        noteBlocks(visit, layout, visit != first, held);
      }
      for (Visit next : children(visit, layout)) {
        if (next.depth() <= STATE && seen.add(next.object())) {
          queue.add(next);
        }
        stuck |= next.object() == referent;
      }
    }
    return stuck;
  }

  private void noteBlocks(Visit visit, Layout layout, boolean asOwner, Map<Integer, Route> held) {
    Object object = visit.object();
    if (asOwner && layout.mayBeOwner()) {
      quarry.forEachOwnedBy(object, index -> held.putIfAbsent(index, visit.route()));
    }
    switch (layout.shape()) {
      case BOXED_WORD -> noteAddress((Long) object, visit.route(), held);
      case ENTRY -> noteAddress(((Entry) object).address(), visit.route(), held);
      case WORD_ARRAY ->
          Arrays.stream((long[]) object)
              .limit(MOST_OBJECTS)
              .forEach(word -> noteAddress(word, visit.route(), held));
      default -> {
        for (Step step : layout.words()) {
          noteAddress(Fields.word(object, step.offset), visit.route().then(step), held);
        }
      }
    }
  }

  private void noteAddress(long word, Route route, Map<Integer, Route> held) {
    int index = quarry.at(word, true);
    if (index >= 0) {
      held.putIfAbsent(index, route);
    }
  }

  private List<Visit> children(Visit visit, Layout layout) {
    List<Visit> children = new ArrayList<>();
    for (Step step : layout.references()) {
      @Nullable Object[] values =
          visit.object() instanceof Object[] elements
              ? Arrays.copyOf(elements, Math.min(elements.length, MOST_OBJECTS), Object[].class)
              : new @Nullable Object[] {Fields.reference(visit.object(), step.offset)};
      for (Object value : values) {
        if (value != null && isPartOfAction(value)) {
          Class<?> type = value.getClass();
          // The JDK's collections, buffers and segments only wrap what the program put in them.
          boolean wraps = type.isArray() || type.getClassLoader() == null || value instanceof Entry;
          Route route = visit.route().then(step);
          boolean inCollection = visit.inCollection() || type.isArray() || route.entrance != null;
          children.add(new Visit(value, route, visit.depth() + (wraps ? 0 : 1), inCollection));
        }
      }
    }
    return children;
  }

  /** Through these, one clean-up leads to all the others, or to the whole program. */
  private static boolean isPartOfAction(Object value) {
    return !(value instanceof Reference
        || value instanceof ReferenceQueue
        || value instanceof Thread
        || value instanceof ClassLoader
        || value instanceof Cleaner
        || (value.getClass().getClassLoader() == null
            && value.getClass().getName().contains("Cleaner")));
  }

  private static Holder surer(Holder one, Holder other) {
    return one.place() == Holder.Place.STUCK_CLEANER ? other : one;
  }
}
