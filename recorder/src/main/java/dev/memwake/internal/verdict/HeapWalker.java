package dev.memwake.internal.verdict;

import dev.memwake.format.HeldBy;
import dev.memwake.internal.ledger.Entry;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows fields from roots to the blocks of a quarry. It reads memory and nothing else: it stops
 * no thread, takes no lock of the program's and runs none of its code.
 */
final class HeapWalker {
  private static final int RECENT_SLOTS = 1 << 12;
  private static final int ARRAY_SLICE = 4096;
  private static final int ELEMENTS_IN_FINGERPRINT = 32;
  private static final int OBJECTS_PER_CLOCK_CHECK = 1 << 12;
  private static final long ODD = 0x9E3779B97F4A7C15L;

  final Route threads = new Route(Route.Root.THREAD, HeldBy.THREAD);

  /** Phantom references and the JDK's notes of finalizers, which are not followed at once. */
  final List<Object> cleaners = new ArrayList<>();

  /** The program's objects behind a connection, which a path that avoids it should find first. */
  final Frontier behindConnections = new Frontier();

  final Frontier softlyHeld = new Frontier();

  private final Layouts layouts;
  private final Quarry quarry;
  private final Visited visited;
  private final long deadline;
  private final Frontier frontier = new Frontier();

  /** Spares most repeats their fingerprint. */
  private final @Nullable Object[] recent = new Object[RECENT_SLOTS];

  private boolean deferring = true;
  private int steps;

  /** What is left of a long array. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Rest(@Nullable Object[] array, int from) {}

  HeapWalker(Layouts layouts, Quarry quarry, Visited visited, long deadline) {
    this.layouts = layouts;
    this.quarry = quarry;
    this.visited = visited;
    this.deadline = deadline;
  }

  /** Adds an object to those that {@link #walk} starts from. */
  void reach(Object object, Route route) {
    reach(object, layouts.of(object), route);
  }

  /** Adds what these fields of an object or class refer to, and notes the addresses in them. */
  void reachFields(Object object, Layout layout, Route route) {
    noteWords(object, layout, route);
    // Links go first, and so leave last: a list's elements are done before its next node.
    for (boolean links = true, more = true; more; more = links, links = false) {
      for (Step step : layout.references()) {
        Object value = Fields.reference(object, step.offset);
        if (value != null && links == (value.getClass() == object.getClass())) {
          Layout next = layouts.of(value);
          if (leadsOn(next)) {
            reach(
                value,
                next,
                links && step.role() == Role.NONE ? route.along(step) : route.then(step));
          }
        }
      }
    }
  }

  /** Goes on until nothing is left, or until it has found all and need not see every cleaner. */
  void walk(boolean toTheEnd) {
    while (!frontier.isEmpty() && (toTheEnd || !quarry.isAllFound())) {
      Object object = frontier.takeObject();
      Route route = frontier.takeRoute();
      checkTime();
      if (object instanceof Rest rest) {
        reachElements(rest.array(), rest.from(), route);
      } else {
        enter(object, layouts.of(object), route);
      }
    }
  }

  /** Takes up the objects that were put off. */
  void resume(Frontier deferred) {
    deferring = false;
    while (!deferred.isEmpty()) {
      frontier.add(deferred.takeObject(), deferred.takeRoute());
    }
  }

  /** False for an object that no walk so far has come to. Strings and the like are not noted. */
  boolean hasReached(Object object) {
    Layout layout = layouts.of(object);
    return !isEntered(layout) || visited.contains(fingerprint(object, layout));
  }

  void checkTime() {
    if (++steps % OBJECTS_PER_CLOCK_CHECK == 0 && System.nanoTime() - deadline > 0) {
      throw new Visited.Full();
    }
  }

  private void reach(Object object, Layout layout, Route route) {
    switch (layout.shape()) {
      case LEAF -> noteOwner(object, layout, route);
      case BOXED_WORD -> noteAddress((Long) object, route);
      case ENTRY -> noteAddress(((Entry) object).address(), route);
      default -> {
        if (deferring && route.inUse && layout.own()) {
          behindConnections.add(object, route);
          return;
        }
        if (layout.shape() == Layout.Shape.THREAD && route.root != Route.Root.THREAD) {
          noteOwner(object, layout, route);
        }
        int slot = System.identityHashCode(object) & (RECENT_SLOTS - 1);
        if (recent[slot] != object) {
          recent[slot] = object;
          frontier.add(object, layout.shape() == Layout.Shape.THREAD ? threads : route);
        }
      }
    }
  }

  /**
   * Blocks are noted even in an object that seems visited, so a clash of fingerprints hides none.
   */
  private void enter(Object object, Layout layout, Route route) {
    noteOwner(object, layout, route);
    boolean isNew = visited.add(fingerprint(object, layout));
    switch (layout.shape()) {
      case WORD_ARRAY -> {
        if (isNew && quarry.wantsAddresses()) {
          Route element = route.then(layout.words()[0]);
          for (long word : (long[]) object) {
            noteAddress(word, element);
          }
        }
      }
      case ARRAY -> {
        if (isNew) {
          reachElements((Object[]) object, 0, route.then(layout.references()[0]));
        }
      }
      case PHANTOM_REFERENCE, FINAL_REFERENCE -> {
        if (isNew) {
          cleaners.add(object);
          reachOtherCleaners(object, layout, route);
        }
      }
      default -> {
        if (isNew) {
          reachFields(object, layout, route);
          putOffReferent(object, layout, route);
        } else {
          noteWords(object, layout, route);
        }
      }
    }
  }

  private void reachElements(@Nullable Object[] array, int from, Route route) {
    int to = Math.min(array.length, from + ARRAY_SLICE);
    if (to < array.length) {
      frontier.add(new Rest(array, to), route);
    }
    for (int index = from; index < to; index++) {
      Object element = array[index];
      if (element != null) {
        reach(element, route);
      }
    }
  }

  private void reachOtherCleaners(Object cleaner, Layout layout, Route route) {
    for (Step step : layout.references()) {
      if (Fields.reference(cleaner, step.offset) instanceof Reference<?> other
          && layouts.of(other).shape() == layout.shape()) {
        reach(other, route);
      }
    }
  }

  private void putOffReferent(Object object, Layout layout, Route route) {
    Object referent =
        layout.shape() == Layout.Shape.SOFT_REFERENCE ? Fields.referentOf(object) : null;
    if (referent != null && isEntered(layouts.of(referent))) {
      softlyHeld.add(referent, route);
    }
  }

  private void noteOwner(Object object, Layout layout, Route route) {
    if (layout.mayBeOwner() && quarry.sweep != null) {
      quarry.sweep.meet(object, route);
    } else if (layout.mayBeOwner()) {
      quarry.forEachOwnedBy(object, index -> quarry.found(index, route, false));
      // An object keeps its class, and a class its loader.
      Object loader = (object instanceof Class<?> type ? type : object.getClass()).getClassLoader();
      if (loader != null) {
        quarry.forEachOwnedBy(loader, index -> quarry.found(index, route, false));
      }
    }
  }

  private void noteWords(Object object, Layout layout, Route route) {
    for (Step step : layout.words()) {
      long word = Fields.word(object, step.offset);
      int index = quarry.at(word, true);
      if (index >= 0 && (step.mayPointInside() || quarry.at(word, false) >= 0)) {
        quarry.found(index, route.then(step), true);
      }
    }
  }

  private void noteAddress(long word, Route route) {
    int index = quarry.at(word, true);
    if (index >= 0) {
      quarry.found(index, route, true);
    }
  }

  /**
   * Among millions of objects, thousands share an identity hash. With those of its children added,
   * two that share a fingerprint also lead to the same places.
   */
  private static long fingerprint(Object object, Layout layout) {
    long hash = mix((long) layout.id() << Integer.SIZE | System.identityHashCode(object));
    if (object instanceof long[] words) {
      return mix(hash + words.length + (words.length == 0 ? 0 : mix(words[0])));
    }
    if (object instanceof Object[] elements) {
      for (int index = 0; index < Math.min(elements.length, ELEMENTS_IN_FINGERPRINT); index++) {
        hash = withChild(hash, elements[index]);
      }
      return mix(hash + elements.length);
    }
    for (Step step : layout.references()) {
      hash = withChild(hash, Fields.reference(object, step.offset));
    }
    return hash;
  }

  /** A first identity hash is slow to make, so those that no walk needs are left out. */
  private static long withChild(long hash, @Nullable Object child) {
    if (child instanceof Long word) {
      return mix(hash + word);
    }
    return child == null
            || child instanceof String
            || child instanceof Integer
            || child instanceof byte[]
        ? hash
        : mix(hash + System.identityHashCode(child));
  }

  private static long mix(long value) {
    long mixed = (value ^ (value >>> 32)) * ODD;
    mixed = (mixed ^ (mixed >>> 29)) * ODD;
    return mixed ^ (mixed >>> 32);
  }

  private static boolean leadsOn(Layout layout) {
    return layout.shape() != Layout.Shape.LEAF || layout.mayBeOwner();
  }

  private static boolean isEntered(Layout layout) {
    return switch (layout.shape()) {
      case LEAF, BOXED_WORD, ENTRY -> false;
      default -> true;
    };
  }
}
