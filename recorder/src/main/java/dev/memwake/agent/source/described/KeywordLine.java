package dev.memwake.agent.source.described;

import dev.memwake.format.TextLine;
import java.util.ArrayList;
import java.util.List;

/** A line of a handles file, as its keyword and the words after that. */
record KeywordLine(TextLine line, String keyword, List<String> rest) {
  static KeywordLine of(TextLine line) {
    List<String> words = new ArrayList<>();
    for (String word : line.text().split(" ", -1)) {
      if (!word.isEmpty()) {
        words.add(word);
      }
    }
    return new KeywordLine(line, words.remove(0), words);
  }

  /** The words after the keyword, of which there must be some. */
  List<String> some(String what) {
    if (rest.isEmpty()) {
      throw line.refuse("needs " + what + ".");
    }
    return rest;
  }

  /** The only word after the keyword. */
  String one(String what) {
    if (rest.size() != 1) {
      throw line.refuse("needs one word: " + what + ".");
    }
    return rest.get(0);
  }

  /** Refuses what is not Java names with dots between them. A name may have the extra signs. */
  String name(String text, String extraSigns, String what) {
    boolean valid = !text.isEmpty() && !text.startsWith(".") && !text.endsWith(".");
    for (int index = 0; index < text.length(); index++) {
      char sign = text.charAt(index);
      valid &= Character.isJavaIdentifierPart(sign) || sign == '.' || extraSigns.indexOf(sign) >= 0;
    }
    if (!valid || text.contains("..")) {
      throw line.refuse("has '" + text + "', which is not " + what + ".");
    }
    return text;
  }
}
