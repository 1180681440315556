package dev.memwake.internal.verdict;

import dev.memwake.format.Frames;
import dev.memwake.format.HeldBy;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** A field, as a step on the way from a root to a block. One search owns it. */
final class Step {

  /** The class of the objects that it is taken from, which may have inherited the field. */
  final Class<?> from;

  final Class<?> declaring;
  final String name;
  final long offset;
  final boolean isStatic;
  final boolean own;

  private @Nullable Role role;

  /** The elements of a collection all come from one path, and so can share the next. */
  @Nullable Route lastFrom;

  @Nullable Route lastTo;

  Step(Class<?> from, Class<?> declaring, Fields.Slot field, boolean own) {
    this.from = from;
    this.declaring = declaring;
    this.name = field.name();
    this.offset = field.offset();
    this.isStatic = field.isStatic();
    this.own = own;
  }

  static Step toElementOf(Class<?> type) {
    return new Step(type, type, new Fields.Slot("", 0, false, false), false);
  }

  Role role() {
    Role known = role;
    if (known == null) {
      known = own ? Role.NONE : Role.of(simpleName(), name);
      role = known;
    }
    return known;
  }

  boolean isElement() {
    return name.isEmpty();
  }

  /** Whether it leads into a collection. The fields of the program's own are steps like others. */
  boolean entersCollection() {
    return isElement()
        || (!own
            && !isStatic
            && (Collection.class.isAssignableFrom(declaring)
                || Map.class.isAssignableFrom(declaring)
                || declaring == AtomicReferenceArray.class
                || declaring.getName().equals("java.lang.ThreadLocal$ThreadLocalMap")));
  }

  /** Whether it is among the inner nodes of the collection that the other step entered. */
  boolean staysIn(Step entrance) {
    if (entersCollection()) {
      return true;
    }
    String home = declaring.getPackageName();
    return !own
        && role() == Role.NONE
        && (home.startsWith("java.util") || home.equals(entrance.declaring.getPackageName()));
  }

  /** The JDK keeps many numbers and old pointers, which may lie inside a block by chance. */
  boolean mayPointInside() {
    return declaring.getClassLoader() != null
        || isElement()
        || name.equals("address")
        || name.equals("min")
        || name.equals("value");
  }

  String simpleName() {
    return declaring.getName().substring(declaring.getName().lastIndexOf('.') + 1);
  }

  /** A collection is named as a whole, since which of its fields led to an element is chance. */
  String text() {
    if (entersCollection()) {
      return HeldBy.ELEMENT + from.getName();
    }
    return (isStatic ? HeldBy.STATIC : "") + Frames.stable(declaring.getName()) + "." + name;
  }
}
