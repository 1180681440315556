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
        sections.add(section(part));
      }
    }
    return sections;
  }

  /** What comes before a section's first handle holds for each of its handles. */
  private static Section section(List<KeywordLine> lines) {
    List<List<KeywordLine>> parts = cutBefore("handle", lines);
    String source = Section.DEFAULT_SOURCE;
    String prefix = "";
    List<KeywordLine> common = new ArrayList<>();
    for (KeywordLine words : parts.remove(0)) {
      if (words.keyword().equals("source")) {
        source = words.name(words.one("a name for reports"), "-", "a name such as images");
      } else if (words.keyword().equals("library") && prefix.isEmpty()) {
        prefix = words.name(words.one("a package"), "*", "a package such as com.acme") + ".";
      } else {
        common.add(words);
      }
    }
    if (parts.isEmpty()) {
      throw lines.get(0).line().refuse("has no line after it like: handle com.acme.Image");
    }
    List<Description> descriptions = new ArrayList<>();
    for (List<KeywordLine> part : parts) {
      KeywordLine handle = part.remove(0);
      part.addAll(0, common);
      descriptions.add(description(handle, part, prefix));
    }
    return new Section(
        source, prefix.isEmpty() ? null : new NamePattern(prefix + "*"), descriptions);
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
