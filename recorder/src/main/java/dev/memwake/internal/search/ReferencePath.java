package dev.memwake.internal.search;

import dev.memwake.format.HeldBy;
import dev.memwake.internal.search.SearchContext.Landmark;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The way that a search took from a root. The inner nodes of a collection or of a linked structure
 * add nothing to it, so all their elements have equal paths.
 */
public final class ReferencePath {
  /** A longer one is going round a linked structure. */
  private static final int MOST_EDGES = 32;

  /** Where a path starts. */
  public enum Root {
    STATIC,
    THREAD,
    /** A local variable of a method that allocated. */
    LOCAL,
    /** The instance of a test that has ended, or a variable of its class. */
    TEST,
    /** What a test's framework is about to close. */
    CLOSING,
    /** The action of a cleaner, or an object that only its finalizer can reach. */
    CLEANER,
    /** The static data of a C library. */
    LIBRARY_DATA,
    /** Other native memory, where the address may be a stale copy. */
    NATIVE_MEMORY
  }

  private final Root root;
  private final String rootText;
  private final @Nullable ReferencePath parent;
  private final @Nullable Edge edge;
  private final int length;
  private final int hash;

  /** Whether another path to the same object would be preferred. */
  final boolean isDetour;

  /** The text is empty where the first field says it all. */
  public ReferencePath(Root root, String text) {
    this.root = root;
    this.rootText = text;
    this.parent = null;
    this.edge = null;
    this.length = 0;
    this.hash = text.hashCode();
    this.isDetour = false;
  }

  private ReferencePath(ReferencePath parent, Edge edge) {
    this.root = parent.root;
    this.rootText = parent.rootText;
    this.parent = parent;
    this.edge = edge;
    this.length = parent.length + 1;
    this.hash = 31 * parent.hash + edge.hashCode();
    this.isDetour =
        edge.landmark == Landmark.HOLDER
            || edge.landmark == Landmark.DETOUR
            || (parent.isDetour && edge.landmark != Landmark.SHARED);
  }

  public Root root() {
    return root;
  }

  /** From the root on. */
  public List<Edge> edges() {
    Edge[] edges = new Edge[length];
    for (ReferencePath path = this; path.parent != null; path = path.parent) {
      edges[path.length - 1] = Objects.requireNonNull(path.edge);
    }
    return Arrays.asList(edges);
  }

  /** As reports show it. */
  public HeldBy describe() {
    List<String> steps = new ArrayList<>(rootText.isEmpty() ? List.of() : List.of(rootText));
    for (Edge each : edges()) {
      boolean suffix = each.isElement() && !steps.isEmpty();
      steps.add(suffix ? steps.remove(steps.size() - 1) + HeldBy.ELEMENTS : each.text());
    }
    return new HeldBy(List.copyOf(steps));
  }

  ReferencePath then(Edge next) {
    ReferencePath known = next.lastTo;
    if (next.lastFrom != this || known == null) {
      boolean folded =
          (edge != null && edge.entersCollection() && next.staysIn(edge))
              || length >= (next.landmark == Landmark.NONE ? MOST_EDGES : 2 * MOST_EDGES);
      known = folded ? this : new ReferencePath(this, next);
      next.lastFrom = this;
      next.lastTo = known;
    }
    return known;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof ReferencePath that
            && edge == that.edge
            && root == that.root
            && rootText.equals(that.rootText)
            && Objects.equals(parent, that.parent));
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
