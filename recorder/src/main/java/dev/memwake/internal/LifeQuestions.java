package dev.memwake.internal;

import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The questions that a program may still ask of a released object. */
public final class LifeQuestions {
  private static final Map<String, Boolean> ANSWERS =
      Map.ofEntries(
          Map.entry("closed", true),
          Map.entry("released", true),
          Map.entry("disposed", true),
          Map.entry("destroyed", true),
          Map.entry("freed", true),
          Map.entry("shutdown", true),
          Map.entry("terminated", true),
          Map.entry("stopped", true),
          Map.entry("open", false),
          Map.entry("opened", false),
          Map.entry("active", false),
          Map.entry("alive", false),
          Map.entry("valid", false),
          Map.entry("running", false),
          Map.entry("connected", false),
          Map.entry("accessible", false));

  private LifeQuestions() {}

  /**
   * What a released object answers to a boolean method such as {@code isClosed} or {@code isOpen}.
   * Returns null if the name does not ask about its life.
   */
  public static @Nullable Boolean answerTo(String method) {
    String adjective = method.replaceFirst("^(is|was|hasBeen)(?=\\p{Lu})", "");
    // Without a prefix, names such as open() and shutdown() are orders.
    boolean asks = !adjective.equals(method) || method.endsWith("ed");
    return asks ? ANSWERS.get(adjective.toLowerCase(Locale.ROOT)) : null;
  }
}
