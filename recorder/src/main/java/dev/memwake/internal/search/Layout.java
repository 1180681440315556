package dev.memwake.internal.search;

import java.util.List;

/** How one walk treats the objects of one class. */
final class Layout {
  enum Shape {
    /** It leads nowhere. */
    LEAF,
    OBJECT,
    OBJECT_ARRAY,
    /** A primitive array that may hold addresses. */
    DATA_ARRAY,
    BOXED_LONG,
    THREAD,
    /** The ledger's entry, as the library's {@code Block} has it. */
    ENTRY,
    SOFT_REFERENCE,
    PHANTOM_REFERENCE,
    /** The JDK's note of an object that has a finalizer. */
    FINAL_REFERENCE
  }

  final Class<?> type;
  final Shape shape;
  final boolean own;

  /** Whether the walk's goal wants to meet these objects. */
  final boolean wanted;

  /** An array has one, for its elements. */
  final Edge[] references;

  final Edge[] longs;

  /** How many more of its objects {@link Visited} will mark without fail. */
  int marksDue = Visited.MARKS_AFTER_A_REPEAT;

  Layout(
      Class<?> type,
      Shape shape,
      boolean own,
      boolean wanted,
      List<Edge> references,
      List<Edge> longs) {
    this.type = type;
    this.shape = shape;
    this.own = own;
    this.wanted = wanted;
    this.references = references.toArray(new Edge[0]);
    this.longs = longs.toArray(new Edge[0]);
  }
}
