package dev.memwake.internal.search;

import dev.memwake.format.Frames;
import dev.memwake.format.HeldBy;
import dev.memwake.internal.search.SearchContext.Landmark;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** A field or an array's elements, as one link in a {@link ReferencePath}. */
public final class Edge {
  /** The class of the objects that it is taken from, which may have inherited the field. */
  private final Class<?> from;

  private final Class<?> declaring;
  private final Fields.@Nullable Slot slot;
  private final boolean own;
  private final boolean entersCollection;
  final Landmark landmark;

  // An edge mostly leads from one path to objects of one class, so the last answers are kept.
  @Nullable ReferencePath lastFrom;
  @Nullable ReferencePath lastTo;
  @Nullable Layout lastLayout;

  Edge(
      Class<?> from,
      Class<?> declaring,
      Fields.@Nullable Slot slot,
      boolean own,
      Landmark landmark) {
    this.from = from;
    this.declaring = declaring;
    this.slot = slot;
    this.own = own;
    this.landmark = landmark;
    this.entersCollection = slot == null || (!own && !isStatic() && isCollection(declaring));
  }

  static Edge toElementsOf(Class<?> arrayType) {
    return new Edge(arrayType, arrayType, null, false, Landmark.NONE);
  }

  public Class<?> declaring() {
    return declaring;
  }

  /** Empty for an array's elements. */
  public String name() {
    return slot == null ? "" : slot.name;
  }

  /** Whether the program's own code declares it. */
  public boolean isOwn() {
    return own;
  }

  /** The fields of the program's own collections are edges like any other. */
  public boolean entersCollection() {
    return entersCollection;
  }

  /** A collection is named as a whole, since which of its fields led to an element is chance. */
  String text() {
    if (entersCollection) {
      return HeldBy.ELEMENT + from.getName();
    }
    return (isStatic() ? HeldBy.STATIC : "") + Frames.stable(declaring.getName() + "." + name());
  }

  /** As {@code package.Class.field}, with the class of the object that has the field. */
  String qualifiedName() {
    return from.getName() + "." + name();
  }

  boolean isElement() {
    return slot == null;
  }

  @Nullable Object referenceIn(Object object) {
    return slot == null ? null : slot.referenceIn(object);
  }

  long longIn(Object object) {
    return slot == null ? 0 : slot.longIn(object);
  }

  /** Whether it is among the inner nodes of the collection that the other edge entered. */
  boolean staysIn(Edge entrance) {
    if (landmark != Landmark.NONE || entersCollection) {
      return landmark == Landmark.NONE;
    }
    String home = declaring.getPackageName();
    return !own
        && (home.startsWith("java.util") || home.equals(entrance.declaring.getPackageName()));
  }

  /** The JDK keeps many numbers and old pointers, which may lie inside a block by chance. */
  boolean mayPointInside() {
    return declaring.getClassLoader() != null
        || List.of("", "address", "min", "value").contains(name());
  }

  private boolean isStatic() {
    return slot != null && Modifier.isStatic(slot.modifiers);
  }

  private static boolean isCollection(Class<?> type) {
    return Collection.class.isAssignableFrom(type)
        || Map.class.isAssignableFrom(type)
        || type == AtomicReferenceArray.class
        || type.getName().equals("java.lang.ThreadLocal$ThreadLocalMap");
  }
}
