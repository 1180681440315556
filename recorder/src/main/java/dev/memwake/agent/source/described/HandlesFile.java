package dev.memwake.agent.source.described;

import dev.memwake.format.TextLine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads the sections of a handles file. */
final class HandlesFile {
  private static final String SHIPPED = "shipped.handles";

  private HandlesFile() {}

  /** Throws an IllegalArgumentException with a message for the user if the file is bad. */
  static List<Section> read(Path file) {
    List<Section> sections = parse(TextLine.readAll(file, "handles file"));
    if (sections.isEmpty()) {
      throw new IllegalArgumentException(
          "The handles file "
              + file
              + " describes nothing. Add a line like: handle com.acme.Image");
    }
    return sections;
  }

  static List<Section> shipped() {
    return parse(TextLine.readResource(HandlesFile.class, SHIPPED));
  }

  private static List<Section> parse(List<TextLine> lines) {
    List<KeywordLine> all = new ArrayList<>();
    for (TextLine line : lines) {
      all.add(KeywordLine.of(line));
    }
    List<Section> sections = new ArrayList<>();
    for (List<KeywordLine> part : cutBefore("source", all)) {
      if (!part.isEmpty()) {
        sections.addAll(sections(part));
      }
    }
    return sections;
  }

  /** One for each of a library's packages. What comes before the first handle holds for all. */
  private static List<Section> sections(List<KeywordLine> lines) {
    List<List<KeywordLine>> parts = cutBefore("handle", lines);
    String source = Section.DEFAULT_SOURCE;
    List<String> prefixes = new ArrayList<>();
    List<KeywordLine> common = new ArrayList<>();
    for (KeywordLine words : parts.remove(0)) {
      if (words.keyword().equals("source")) {
        source = words.name(words.one("a name for reports"), "-", "a name such as images");
      } else if (words.keyword().equals("library") && prefixes.isEmpty()) {
        for (String name : words.some("a package")) {
          prefixes.add(words.name(name, "*", "a package such as com.acme") + ".");
        }
      } else {
        common.add(words);
      }
    }
    if (parts.isEmpty()) {
      throw lines.get(0).line().refuse("has no line after it like: handle com.acme.Image");
    }
    for (List<KeywordLine> part : parts) {
      part.addAll(1, common);
    }
    List<Section> sections = new ArrayList<>();
    for (String prefix : prefixes.isEmpty() ? List.of("") : prefixes) {
      List<Description> descriptions = new ArrayList<>();
      for (List<KeywordLine> part : parts) {
        descriptions.add(description(part.get(0), part.subList(1, part.size()), prefix));
      }
      NamePattern library = prefix.isEmpty() ? null : new NamePattern(prefix + "*");
      sections.add(new Section(source, library, descriptions));
    }
    return sections;
  }

  private static Description description(
      KeywordLine handle, List<KeywordLine> lines, String prefix) {
    List<NamePattern> types = new ArrayList<>();
    for (String type : handle.some("the name of a class")) {
      types.add(new NamePattern(prefix + handle.name(type, "*", "the name of a class")));
    }
    for (KeywordLine words : lines) {
      if (words.keyword().equals("library")) {
        throw words.line().refuse("can come only once for a source, before its first handle.");
      }
    }
    return new Description(types, lines, prefix);
  }

  /** The first part is what comes before any such line, and may be empty. */
  private static List<List<KeywordLine>> cutBefore(String keyword, List<KeywordLine> lines) {
    List<List<KeywordLine>> parts = new ArrayList<>();
    parts.add(new ArrayList<>());
    for (KeywordLine words : lines) {
      if (words.keyword().equals(keyword)) {
        parts.add(new ArrayList<>());
      }
      parts.get(parts.size() - 1).add(words);
    }
    return parts;
  }
}
