package dev.memwake.internal.verdict;

import dev.memwake.format.HeldBy;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * What a search found out about who holds a block.
 *
 * @param path null if it is not known
 * @param queueOf the top-level class whose concurrent queue the block waits in, if it does
 */
record Holder(Place place, @Nullable HeldBy path, @Nullable String queueOf) {
  static final Holder UNKNOWN = new Holder(Place.UNKNOWN, null, null);
  static final Holder NOWHERE = new Holder(Place.NOWHERE, HeldBy.NOTHING, null);
  static final Holder STACK = new Holder(Place.STACK, null, null);

  enum Place {
    /** There was no search, or it was cut short. */
    UNKNOWN,
    NOWHERE,
    /** The variables of a running method. */
    STACK,
    /** A running thread, an event loop or an open connection. */
    IN_USE,
    /** One field or thread-local. */
    FIELD,
    /** A collection of the program's. */
    OWN_COLLECTION,
    /** A linked structure or an arena of the program's. It takes several blocks to be a pile. */
    CHAIN,
    LIBRARY_COLLECTION,
    POOL,
    /** The instance of the test that made it, or a variable of its class. */
    TEST,
    /** A cleaner or finalizer that will run once its object is unreachable. */
    CLEANER,
    /** One whose object is unreachable already. */
    DUE_CLEANER,
    /** One that can never run, since it holds its own object. */
    STUCK_CLEANER
  }

  /** Reads a route. Its last collection says whose pile a block is in. */
  static Holder at(Route end) {
    List<String> steps = new ArrayList<>();
    Place place = end.root == Route.Root.THREAD ? Place.IN_USE : Place.FIELD;
    String queueOf = null;
    Step before = null;
    if (!end.rootText.isEmpty()) {
      steps.add(end.rootText);
    }
    for (Route route : end.chain()) {
      Step step = route.step;
      if (step != null) {
        describe(step, steps);
        if (route.entrance != null) {
          place = placeIn(before, place);
          queueOf = queueOf(step, before);
        } else if (step.role() == Role.POOL) {
          place = Place.POOL;
        }
        before = step;
      }
      if (route.link != null && (place == Place.FIELD || place == Place.IN_USE)) {
        place = route.link.own ? Place.CHAIN : Place.LIBRARY_COLLECTION;
      }
    }
    if (place == Place.FIELD && isInArena(end)) {
      place = Place.CHAIN;
    }
    return new Holder(overrule(end, place), new HeldBy(List.copyOf(steps)), queueOf);
  }

  Holder in(Place other) {
    return new Holder(other, path, queueOf);
  }

  private static boolean isInArena(Route end) {
    return end.step != null
        && end.step.declaring.getName().startsWith("jdk.internal.foreign.")
        && !end.passes(Role.VARIABLES);
  }

  /** The place of an element of the collection that a field refers to. */
  private static Place placeIn(@Nullable Step field, Place soFar) {
    if (field == null) {
      return Place.OWN_COLLECTION;
    }
    if (field.role() == Role.VARIABLES) {
      return soFar == Place.IN_USE ? Place.FIELD : soFar;
    }
    if (Role.namesAPool(field.simpleName(), field.name) || (soFar == Place.POOL && !field.own)) {
      return Place.POOL;
    }
    if (field.own) {
      return soFar == Place.POOL ? soFar : Place.OWN_COLLECTION;
    }
    return Place.LIBRARY_COLLECTION;
  }

  private static Place overrule(Route end, Place place) {
    if (place == Place.POOL) {
      return place;
    }
    if (end.inUse) {
      return Place.IN_USE;
    }
    return switch (end.root) {
      case LOCAL -> Place.STACK;
      case TEST -> Place.TEST;
      case CLEANER -> Place.CLEANER;
      default -> place;
    };
  }

  private static @Nullable String queueOf(Step entrance, @Nullable Step field) {
    boolean queue =
        Queue.class.isAssignableFrom(entrance.from)
            && entrance.declaring.getPackageName().endsWith("concurrent");
    return queue && field != null ? field.declaring.getName().split("\\$", -1)[0] : null;
  }

  private static void describe(Step step, List<String> steps) {
    if (step.isElement() && !steps.isEmpty()) {
      steps.add(steps.remove(steps.size() - 1) + HeldBy.ELEMENTS);
    } else {
      steps.add(step.text());
    }
  }

  /** What blocks have in common if they pile up together, whatever wraps each in the collection. */
  @Nullable List<String> pile() {
    if (path == null) {
      return null;
    }
    List<String> steps = path.steps();
    int end = steps.size();
    while (end > 0 && !steps.get(end - 1).startsWith(HeldBy.ELEMENT)) {
      end--;
    }
    return end > 0 && place == Place.LIBRARY_COLLECTION ? steps.subList(0, end) : steps;
  }
}
