package dev.memwake.internal.verdict;

import dev.memwake.internal.ledger.Entry;
import java.lang.ref.Reference;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects every object of some classes that a search meets, with its path. */
public final class Sweep {
  final Set<Class<?>> classes;

  private final IdentityHashMap<Object, List<String>> found = new IdentityHashMap<>();
  private final IdentityHashMap<Route, List<String>> paths = new IdentityHashMap<>();
  private final int most;
  boolean complete;

  Sweep(Set<Class<?>> classes, int most) {
    this.classes = classes;
    this.most = most;
  }

  /**
   * Gives each object with the fields that led to it, as {@code package.Class.field}. The class is
   * that of the object that had the field. The path is empty if only a cleaner knows of it.
   */
  public void forEach(BiConsumer<Object, List<String>> action) {
    found.forEach(action);
  }

  /** Null if the block has no owner, or that has been collected. */
  public static @Nullable Object ownerOf(Entry entry) {
    Reference<Object> owner = entry.owner();
    return owner == null ? null : Fields.referentOf(owner);
  }

  public boolean contains(Object object) {
    return found.containsKey(object);
  }

  /** Whether there are no more such objects, but for those that only a local variable holds. */
  public boolean isComplete() {
    return complete;
  }

  void meet(Object object, @Nullable Route route) {
    if (classes.contains(object.getClass()) && !found.containsKey(object)) {
      if (found.size() == most) {
        throw new Visited.Full();
      }
      found.put(object, route == null ? List.of() : paths.computeIfAbsent(route, Sweep::fieldsOf));
    }
  }

  private static List<String> fieldsOf(Route end) {
    return end.chain().stream()
        .flatMap(route -> Stream.ofNullable(route.step))
        .map(step -> step.from.getName() + "." + step.name)
        .toList();
  }
}
