package dev.memwake.agent.source.described;

import dev.memwake.agent.weave.Point;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The descriptions under one {@code source} line. The first that fits an object counts.
 *
 * @param library matches each class of the library. With none, subtypes are sought everywhere.
 */
record Section(String source, @Nullable NamePattern library, List<Description> descriptions) {
  static final String DEFAULT_SOURCE = "object";

  /** What {@code zombies=} is short for. */
  static Section ofCloseables(List<String> patterns) {
    List<NamePattern> types = patterns.stream().map(NamePattern::new).toList();
    return new Section(DEFAULT_SOURCE, null, List.of(new Description(types, List.of(), "")));
  }

  /** The descriptions for a class that has these names among its own and its supertypes'. */
  List<Description> covering(Collection<String> lineage) {
    return descriptions.stream().filter(each -> each.covers(lineage)).toList();
  }

  List<Point.Read> nativeFields() {
    Map<String, Point.Read> byName = new LinkedHashMap<>();
    for (Description description : descriptions) {
      if (description.nativeField != null) {
        byName.putIfAbsent(description.nativeField.field(), description.nativeField);
      }
    }
    return List.copyOf(byName.values());
  }

  /** Whether a description names a method together with this class. */
  boolean hasMethodsIn(String className) {
    for (Description description : descriptions) {
      for (MethodPattern member : description.members()) {
        if (member.isIn(className)) {
          return true;
        }
      }
    }
    return false;
  }
}
