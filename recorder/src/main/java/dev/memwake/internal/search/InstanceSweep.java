package dev.memwake.internal.search;

import dev.memwake.internal.ledger.Entry;
import java.lang.ref.Reference;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Collects every object of some classes, with its path. */
public final class InstanceSweep {
  private static final int HEAP_PER_OBJECT = 64;
  private static final int HEAP_PER_PATH = 2048;

  private final IdentityHashMap<Object, List<String>> found = new IdentityHashMap<>();
  private final Map<ReferencePath, List<String>> paths = new HashMap<>();
  private final HeapRoom room = new HeapRoom();

  private final int most;
  private boolean complete;

  /** Searches the heap for up to {@code most} objects of exactly these classes. */
  public InstanceSweep(SearchContext context, Set<Class<?>> classes, int most) {

    this.most = most;
    Roots roots = new Roots(context, List.of(), List::of);
    Goal goal =
        new Goal() {
          @Override
          public boolean wants(Class<?> type) {
            return classes.contains(type);
          }

          @Override
          public void meet(Object object, ReferencePath path, int holder) {
            add(object, path);
          }
        };
    try (HeapWalker walker = new HeapWalker(context, goal, Search.budget(room, null))) {
      // A cleaner knows its object even if that is garbage, or is held only by a local variable.
      // They are listed first, or what is born during the walk would seem to have no holder.
      Frontier cleaners = new Frontier(room);
      Search.forEachListedCleaner(
          roots, Search.budget(room, null), cleaner -> cleaners.add(cleaner, walker.threads, 0));
      roots.walkAll(walker);
      while (cleaners.size() > 0) {
        Object referent = Fields.referentOf((Reference<?>) cleaners.take());
        if (referent != null && classes.contains(referent.getClass())) {
          add(referent, null);
        }
      }
      complete = walker.layouts.isComplete();
    } catch (CutShort e) {
      // What was found stands.
    }
    paths.clear();
  }

  /** Null if the block has no owner, or that has been collected. */
  public static @Nullable Object ownerOf(Entry entry) {
    return SearchTargets.ownerOf(entry);
  }

  /**
   * Gives each object with the fields that led to it, as {@code package.Class.field}. The class is
   * that of the object that had the field. The path is empty if only a cleaner knows of the object.
   */
  public void forEach(BiConsumer<Object, List<String>> action) {
    found.forEach(action);
  }

  public boolean contains(Object object) {
    return found.containsKey(object);
  }

  /** Whether there are no more such objects, but for those that only a local variable holds. */
  public boolean isComplete() {
    return complete;
  }

  private void add(Object object, @Nullable ReferencePath path) {
    if (!found.containsKey(object)) {
      if (found.size() == most) {
        throw new CutShort();
      }
      room.take(HEAP_PER_OBJECT);
      found.put(object, path == null ? List.of() : paths.computeIfAbsent(path, this::fieldsOf));
    }
  }

  private List<String> fieldsOf(ReferencePath path) {
    room.take(HEAP_PER_PATH);
    return path.edges().stream().map(Edge::qualifiedName).toList();
  }
}
