package dev.memwake.agent.source.described;

import java.util.Collection;
import java.util.List;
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
