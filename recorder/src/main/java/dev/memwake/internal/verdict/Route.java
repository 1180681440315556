package dev.memwake.internal.verdict;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The way that a search took from a root. A collection's inner nodes add nothing to it. */
final class Route {
  /** A longer one is going round a linked structure. */
  private static final int MOST_STEPS = 32;

  /** Where a route starts. */
  enum Root {
    STATIC,
    THREAD,
    /** A local variable of a method that allocated. */
    LOCAL,
    /** The instance of a test that has ended. */
    TEST,
    /** What a test's framework is about to close. */
    CLOSING,
    /** The action of a cleaner, or an object that only its finalizer can reach. */
    CLEANER
  }

  final Root root;
  final String rootText;
  final @Nullable Route parent;
  final @Nullable Step step;

  /** The step by which it entered the collection that it is in now. */
  final @Nullable Step entrance;

  final boolean inUse;
  private final int length;

  /** A field that leads from one object at its end to another like it, as in a linked list. */
  @Nullable Step link;

  /** The text is empty where the first field says it all. */
  Route(Root root, String text) {
    this.root = root;
    this.rootText = text;
    this.parent = null;
    this.step = null;
    this.entrance = null;
    this.inUse = root == Root.CLOSING;
    this.length = 0;
  }

  private Route(Route parent, Step step) {
    this.root = parent.root;
    this.rootText = parent.rootText;
    this.parent = parent;
    this.step = step;
    this.entrance = step.entersCollection() ? step : null;
    this.inUse = step.role() == Role.IN_USE || (parent.inUse && step.role() != Role.SHARED);
    this.length = parent.length + 1;
  }

  Route then(Step next) {
    Route known = next.lastTo;
    if (next.lastFrom != this || known == null) {
      if (entrance != null && next.staysIn(entrance)) {
        known = this;
      } else {
        known =
            length == MOST_STEPS && next.role() == Role.NONE ? along(next) : new Route(this, next);
      }
      next.lastFrom = this;
      next.lastTo = known;
    }
    return known;
  }

  /** Goes on to the next object of a linked structure, which has the same route. */
  Route along(Step next) {
    if (link == null && entrance == null) {
      link = next;
    }
    return this;
  }

  boolean passes(Role role) {
    return chain().stream().anyMatch(route -> route.step != null && route.step.role() == role);
  }

  /** Root first, this one last. */
  List<Route> chain() {
    List<Route> chain = new ArrayList<>();
    for (Route route = this; route != null; route = route.parent) {
      chain.add(route);
    }
    Collections.reverse(chain);
    return chain;
  }
}
