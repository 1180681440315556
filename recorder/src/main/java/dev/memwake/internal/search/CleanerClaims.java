package dev.memwake.internal.search;

import dev.memwake.format.Code;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.search.Layout.Shape;
import dev.memwake.internal.search.ReferencePath.Root;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the blocks that a cleaner or a finalizer is written to release: those that its action has,
 * itself or in an object that it captured. What lies further off is shared with the whole program.
 *
 * <p>As a {@link Goal} it then learns which of those cleaners' objects are still reachable.
 */
public final class CleanerClaims implements Goal {
  /** The depth of a cleaner's action, a phantom reference, or an object with a finalizer. */
  private static final int ACTION = 1;

  /** The depth of what that holds. Collections there may be a whole pool's, and prove nothing. */
  private static final int STATE = 2;

  private static final int MOST_OBJECTS = 256;
  private static final int HEAP_PER_CLAIM = 128;

  private final SearchTargets targets;
  private final HeapRoom room;
  private final ReferencePath aCleaner = new ReferencePath(Root.CLEANER, "a cleaner");
  private final ReferencePath aFinalizer = new ReferencePath(Root.CLEANER, "a finalizer");
  private final Map<Integer, Claim> claims = new HashMap<>();

  /** The objects of the cleaners that have claims, until a walk meets them. */
  private final Set<Object> unreached = Collections.newSetFromMap(new IdentityHashMap<>());

  private final Set<Class<?>> unreachedClasses = new HashSet<>();

  /** When a cleaner will run. */
  public enum Readiness {
    /** Once its object is unreachable. */
    WAITING,
    /** After the next collection, or sooner. */
    DUE,
    /** Never, since it holds its own object. */
    STUCK
  }

  /** A cleaner that has a block, and its path to it. */
  public static final class Claim {
    private final ReferencePath path;
    private @Nullable Reference<?> cleaner;
    private Readiness readiness;

    private Claim(ReferencePath path, Reference<?> cleaner, Readiness readiness) {
      this.path = path;
      this.cleaner = cleaner;
      this.readiness = readiness;
    }

    public ReferencePath path() {
      return path;
    }

    public Readiness readiness() {
      return readiness;
    }
  }

  private record Visit(Object object, ReferencePath path, int depth, boolean inCollection) {}

  CleanerClaims(SearchTargets targets, HeapRoom room) {
    this.targets = targets;
    this.room = room;
  }

  @Nullable Claim on(int index) {
    return claims.isEmpty() ? null : claims.get(index);
  }

  long heapTaken() {
    return (long) claims.size() * HEAP_PER_CLAIM;
  }

  /**
   * Reads one cleaner. The walker then goes on from it too, since a block that only a cleaner can
   * reach, however far, is not lost.
   */
  void read(Reference<?> cleaner, HeapWalker walker) {
    walker.checkBudget();
    Layouts layouts = walker.layouts;
    Object referent = Fields.referentOf(cleaner);
    boolean isFinalizer = layouts.of(cleaner).shape == Shape.FINAL_REFERENCE;
    Object action = isFinalizer ? referent : cleaner;
    // An allocator's own safety net does not relieve the program of closing what it was given.
    if (action == null || layouts.codeOf(action.getClass()) == Code.ALLOCATOR) {
      return;
    }
    Map<Integer, ReferencePath> held = new HashMap<>();
    int depth = layouts.codeOf(action.getClass()) == Code.JDK ? ACTION - 1 : ACTION;
    Visit first = new Visit(action, isFinalizer ? aFinalizer : aCleaner, depth, false);
    boolean stuck = follow(first, isFinalizer ? null : referent, held, layouts);
    Readiness readiness = stuck ? Readiness.STUCK : Readiness.WAITING;
    held.forEach((index, path) -> claim(index, new Claim(path, cleaner, readiness)));
    if (!isFinalizer && !walker.isDone()) {
      walker.reachFields(cleaner, layouts.of(cleaner), aCleaner);
    }
  }

  /** Call it after a walk to this goal. It lets go of the cleaners and their objects. */
  void noteThoseDue(boolean walkWasComplete) {
    for (Claim claim : claims.values()) {
      Object referent = Fields.referentOf(Objects.requireNonNull(claim.cleaner));
      claim.cleaner = null;
      if (claim.readiness == Readiness.WAITING
          && (referent == null || (walkWasComplete && unreached.contains(referent)))) {
        claim.readiness = Readiness.DUE;
      }
    }
    unreached.clear();
    unreachedClasses.clear();
  }

  @Override
  public boolean isReached() {
    return unreached.isEmpty();
  }

  @Override
  public boolean wants(Class<?> type) {
    return unreachedClasses.contains(type);
  }

  @Override
  public void meet(Object object, ReferencePath path, int holder) {
    unreached.remove(object);
  }

  private void claim(int index, Claim claim) {
    Claim earlier = claims.get(index);
    if (targets.entries.get(index).origin().needsRelease()
        && (earlier == null || earlier.readiness == Readiness.STUCK)) {
      room.take(earlier == null ? HEAP_PER_CLAIM : 0);
      claims.put(index, claim);
      Object referent = Fields.referentOf(Objects.requireNonNull(claim.cleaner));
      if (referent != null && claim.readiness != Readiness.STUCK) {
        unreached.add(referent);
        unreachedClasses.add(referent.getClass());
      }
    }
  }

  /** Returns whether the action leads to the cleaner's own object. */
  private boolean follow(
      Visit first, @Nullable Object referent, Map<Integer, ReferencePath> held, Layouts layouts) {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>(8));
    Deque<Visit> queue = new ArrayDeque<>(List.of(first));
    seen.add(first.object());
    boolean stuck = false;
    for (int budget = MOST_OBJECTS; budget > 0 && !queue.isEmpty(); ) {
      Visit visit = queue.remove();
      Layout layout = layouts.of(visit.object());
      // An arena keeps its clean-ups in a linked list of any length.
      budget -= layout.type.getName().startsWith("jdk.internal.foreign.") ? 0 : 1;
      if (!visit.inCollection() || visit.depth() <= ACTION) {
        if (visit != first && layout.wanted) {
          targets.forEachOwnedBy(visit.object(), index -> held.putIfAbsent(index, visit.path()));
        }
        noteAddresses(visit, layout, held);
      }
      for (Visit next : children(visit, layout)) {
        // A collection that the JDK's own action has, such as a timer's queue, is only dropped.
        boolean isJdks = visit.depth() < ACTION && next.inCollection();
        if (next.depth() <= STATE && !isJdks && seen.add(next.object())) {
          queue.add(next);
        }
        stuck |= next.object() == referent;
      }
    }
    return stuck;
  }

  private void noteAddresses(Visit visit, Layout layout, Map<Integer, ReferencePath> held) {
    Object object = visit.object();
    if (object instanceof Long word) {
      note(word, visit.path(), held);
    } else if (object instanceof Entry entry) {
      note(entry.address(), visit.path(), held);
    } else if (object instanceof long[] words) {
      Arrays.stream(words).limit(MOST_OBJECTS).forEach(word -> note(word, visit.path(), held));
    }
    for (Edge edge : layout.longs) {
      note(edge.longIn(object), visit.path().then(edge), held);
    }
  }

  private void note(long word, ReferencePath path, Map<Integer, ReferencePath> held) {
    int index = targets.at(word);
    if (index >= 0) {
      held.putIfAbsent(index, path);
    }
  }

  private static List<Visit> children(Visit visit, Layout layout) {
    List<Visit> children = new ArrayList<>();
    for (Edge edge : layout.references) {
      @Nullable Object[] values =
          visit.object() instanceof Object[] elements
              ? Arrays.copyOf(elements, Math.min(elements.length, MOST_OBJECTS), Object[].class)
              : new @Nullable Object[] {edge.referenceIn(visit.object())};
      for (Object value : values) {
        if (value != null && isPartOfAction(value)) {
          Class<?> type = value.getClass();
          // The JDK's collections, buffers and segments only wrap what the program put in them.
          boolean wraps = type.isArray() || type.getClassLoader() == null || value instanceof Entry;
          boolean inCollection = visit.inCollection() || type.isArray() || edge.entersCollection();
          children.add(
              new Visit(
                  value, visit.path().then(edge), visit.depth() + (wraps ? 0 : 1), inCollection));
        }
      }
    }
    return children;
  }

  /** Through these, one cleaner leads to all the others, or to the whole program. */
  private static boolean isPartOfAction(Object value) {
    return !(value instanceof Reference
        || value instanceof ReferenceQueue
        || value instanceof Thread
        || value instanceof ClassLoader
        || (value.getClass().getClassLoader() == null
            && value.getClass().getName().contains("Cleaner")));
  }
}
