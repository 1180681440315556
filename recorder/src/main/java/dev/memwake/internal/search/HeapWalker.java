package dev.memwake.internal.search;

import dev.memwake.format.HeldBy;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.search.Layout.Shape;
import dev.memwake.internal.search.ReferencePath.Root;
import dev.memwake.internal.search.SearchContext.Landmark;
import java.lang.ref.Reference;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Follows fields from roots until it reaches its goal. It reads memory and nothing else: it stops
 * no thread, takes no lock of the program's and runs none of its code.
 */
final class HeapWalker implements AutoCloseable {
  /** An array is copied in slices, each at one instant, since a queue moves its elements about. */
  private static final int ARRAY_SLICE = 1 << 14;

  private static final int OBJECTS_PER_CLOCK_CHECK = 1 << 12;

  final Layouts layouts;
  final ReferencePath threads = new ReferencePath(Root.THREAD, HeldBy.THREAD);

  /** Phantom references and the JDK's notes of finalizers, which are not followed at once. */
  final Frontier cleaners;

  /** The program's objects behind a connection or a queue, which another path should find first. */
  final Frontier detours;

  final Frontier softlyHeld;

  private final Goal goal;
  private final @Nullable SearchTargets addresses;
  private final @Nullable DataArrays dataArrays;
  private final Budget budget;
  private final Frontier frontier;
  private final Visited visited;
  private @Nullable Object[] slice = {};
  private boolean deferring = true;
  private int lastHolder;
  private long steps;

  /**
   * What a walk may spend.
   *
   * @param objects the most that it looks into, since a program may add them as fast
   * @param deadline by {@link System#nanoTime}, if it has one
   */
  record Budget(HeapRoom room, long objects, OptionalLong deadline) {}

  /** What is left of a long array. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Rest(@Nullable Object[] array, int from) {}

  HeapWalker(SearchContext context, Goal goal, Budget budget) {
    this.goal = goal;
    this.budget = budget;
    this.addresses = goal.addresses();
    this.dataArrays = addresses == null ? null : new DataArrays(addresses, budget.room());
    this.layouts = new Layouts(context, goal, budget.room());
    this.frontier = new Frontier(budget.room());
    this.cleaners = new Frontier(budget.room());
    this.detours = new Frontier(budget.room());
    this.softlyHeld = new Frontier(budget.room());
    this.visited = new Visited(budget.objects(), budget.room());
  }

  boolean isDone() {
    return goal.isReached();
  }

  /** Adds an object to those that {@link #walk} starts from. */
  void reach(Object root, ReferencePath path) {
    reach(root, layouts.of(root), path, 0);
  }

  /** The same for what some fields of an object or class refer to. */
  void reachFields(Object object, Layout layout, ReferencePath path) {
    checkBudget();
    readLongs(object, layout, path, 0);
    reachReferences(object, layout, path, 0);
  }

  /** Goes on until nothing is left, or the goal is reached. */
  void walk() {
    while (frontier.size() > 0 && !goal.isReached()) {
      Object object = frontier.take();
      checkBudget();
      if (object instanceof Rest rest) {
        reachElements(rest.array(), rest.from(), frontier.path(), frontier.holder());
      } else if (object instanceof Object[] array) {
        reachElements(array, 0, frontier.path(), frontier.holder());
      } else {
        enter(object, layouts.of(object), frontier.path(), frontier.holder());
      }
    }
  }

  /** Walks from the objects that were put off. */
  void resume(Frontier deferred) {
    deferring = false;
    while (deferred.size() > 0 && !goal.isReached()) {
      while (deferred.size() > 0) {
        Object object = deferred.take();
        reach(object, layouts.of(object), deferred.path(), deferred.holder());
      }
      walk();
    }
  }

  void checkBudget() {
    if (++steps > budget.objects()) {
      throw new CutShort();
    }
    if (steps % OBJECTS_PER_CLOCK_CHECK == 0) {
      budget.room().pace();
      if (budget.deadline().isPresent() && System.nanoTime() - budget.deadline().getAsLong() > 0) {
        throw new CutShort();
      }
    }
  }

  @Override
  public void close() {
    visited.close();
    for (Frontier each : List.of(frontier, cleaners, detours, softlyHeld)) {
      budget.room().giveBack(each.heapTaken());
    }
    budget.room().giveBack(layouts.heapTaken());
  }

  /**
   * What an object holds itself is noted even if it seems visited, so no clash of marks hides it.
   */
  private void reach(Object object, Layout layout, ReferencePath path, int holder) {
    if (path.isDetour && layout.own && deferring && detours.size() < Frontier.MANY) {
      detours.add(object, path, holder);
      return;
    }
    if (layout.wanted) {
      goal.meet(object, path, holder);
    }
    if (layout.shape == Shape.OBJECT || layout.shape == Shape.OBJECT_ARRAY) {
      readLongs(object, layout, path, holder);
      boolean leadsOn =
          object instanceof Object[] array ? array.length > 0 : layout.references.length > 0;
      if (leadsOn && visited.add(object, layout)) {
        frontier.add(object, path, holder);
      }
    } else if (layout.shape != Shape.LEAF) {
      reachSpecial(object, layout, path, holder);
    }
  }

  private void reachSpecial(Object object, Layout layout, ReferencePath path, int holder) {
    switch (layout.shape) {
      case BOXED_LONG -> noteAddress((Long) object, path, holder);
      case ENTRY -> noteAddress(((Entry) object).address(), path, holder);
      case DATA_ARRAY ->
          Objects.requireNonNull(dataArrays).scan(object, path.then(layout.references[0]), holder);
      case THREAD -> {
        if (visited.add(object, layout)) {
          readLongs(object, layout, threads, ++lastHolder);
          frontier.add(object, threads, lastHolder);
        }
      }
      default -> {
        if (visited.add(object, layout)) {
          frontier.add(object, path, holder);
        }
      }
    }
  }

  private void enter(Object object, Layout layout, ReferencePath path, int holder) {
    if (layout.shape == Shape.PHANTOM_REFERENCE || layout.shape == Shape.FINAL_REFERENCE) {
      cleaners.add(object, path, holder);
      for (Edge edge : layout.references) {
        if (edge.referenceIn(object) instanceof Reference<?> next
            && layouts.of(next).shape == layout.shape) {
          reach(next, layouts.of(next), path, holder);
        }
      }
      return;
    }
    if (layout.shape == Shape.SOFT_REFERENCE) {
      readLongs(object, layout, path, holder);
      Object referent = Fields.referentOf((Reference<?>) object);
      if (referent != null && layouts.of(referent).shape != Shape.LEAF) {
        softlyHeld.add(referent, path, holder);
      }
    }
    reachReferences(object, layout, path, holder);
  }

  /** Links go first, and so leave last: a list's elements are done before its next node. */
  private void reachReferences(Object object, Layout layout, ReferencePath path, int holder) {
    for (Edge edge : layout.references) {
      Object value = edge.referenceIn(object);
      if (value != null && value.getClass() == object.getClass()) {
        boolean isLink = edge.landmark == Landmark.NONE;
        reach(value, layouts.of(value, edge), isLink ? path : path.then(edge), past(edge, holder));
      }
    }
    for (Edge edge : layout.references) {
      Object value = edge.referenceIn(object);
      if (value != null && value.getClass() != object.getClass()) {
        Layout next = layouts.of(value, edge);
        if (next.shape != Shape.LEAF || next.wanted) {
          reach(value, next, path.then(edge), past(edge, holder));
        }
      }
    }
  }

  private int past(Edge edge, int holder) {
    if (edge.landmark == Landmark.HOLDER) {
      return ++lastHolder;
    }
    return edge.landmark == Landmark.SHARED ? 0 : holder;
  }

  private void reachElements(@Nullable Object[] array, int from, ReferencePath path, int holder) {
    int length = Math.min(array.length - from, ARRAY_SLICE);
    if (from + length < array.length) {
      frontier.add(new Rest(array, from + length), path, holder);
    }
    if (slice.length < length) {
      slice = new Object[Math.min(2 * length, ARRAY_SLICE)];
    }
    System.arraycopy(array, from, slice, 0, length);
    Edge edge = layouts.of(array).references[0];
    ReferencePath inside = path.then(edge);
    for (int index = 0; index < length; index++) {
      Object element = slice[index];
      if (element != null) {
        reach(element, layouts.of(element, edge), inside, holder);
      }
    }
  }

  private void readLongs(Object object, Layout layout, ReferencePath path, int holder) {
    SearchTargets targets = addresses;
    if (targets != null) {
      for (Edge edge : layout.longs) {
        long word = edge.longIn(object);
        int index = targets.at(word);
        if (index >= 0 && (targets.startsAt(index, word) || edge.mayPointInside())) {
          targets.found(index, path.then(edge), holder);
        }
      }
    }
  }

  private void noteAddress(long word, ReferencePath path, int holder) {
    SearchTargets targets = addresses;
    int index = targets == null ? -1 : targets.at(word);
    if (targets != null && index >= 0) {
      targets.found(index, path, holder);
    }
  }
}
