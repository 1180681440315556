package dev.memwake.agent.source.handles;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The patterns of {@code zombies=}, in which a star stands for any characters. */
final class ClassPatterns {
  private final Map<String, Pattern> patterns = new LinkedHashMap<>();

  ClassPatterns(List<String> texts) {
    for (String text : texts) {
      String regex =
          Arrays.stream(dotted(text).split("\\*+", -1)).map(Pattern::quote).collect(joining(".*"));
      patterns.put(text, Pattern.compile(regex));
    }
  }

  /** The patterns that match any of these names. */
  List<String> matching(Collection<String> classNames) {
    List<String> names = classNames.stream().map(ClassPatterns::dotted).toList();
    return patterns.entrySet().stream()
        .filter(pattern -> names.stream().anyMatch(pattern.getValue().asMatchPredicate()))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** A nested class may be written as in source code, which a shell also leaves alone. */
  private static String dotted(String name) {
    return name.replace('$', '.').replace('/', '.');
  }
}
