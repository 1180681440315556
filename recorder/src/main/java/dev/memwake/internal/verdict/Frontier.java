package dev.memwake.internal.verdict;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The objects that a search has yet to look into. They leave oldest first, which gives short paths.
 * While there are many they leave newest first, which keeps their number from growing.
 */
final class Frontier {
  private static final int MANY = 1 << 15;
  private static final int MOST = 1 << 20;

  private final Deque<Object> objects = new ArrayDeque<>();
  private final Deque<Route> routes = new ArrayDeque<>();
  private boolean newestFirst;

  void add(Object object, Route route) {
    if (objects.size() == MOST) {
      throw new Visited.Full();
    }
    objects.add(object);
    routes.add(route);
  }

  boolean isEmpty() {
    return objects.isEmpty();
  }

  /** Call {@link #takeRoute} after it. */
  Object takeObject() {
    newestFirst = objects.size() > MANY;
    return newestFirst ? objects.removeLast() : objects.removeFirst();
  }

  Route takeRoute() {
    return newestFirst ? routes.removeLast() : routes.removeFirst();
  }
}
