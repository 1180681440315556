package dev.memwake.internal.ledger;

import dev.memwake.internal.stack.Stack;

/** Which thread did something, and where. */
public record Sighting(String thread, Stack stack) {
  public static Sighting onThisThread(Stack stack) {
    return new Sighting(currentThread(), stack);
  }

  /** As two or more indented lines, such as {@code freed by "main" at} and the frames. */
  String describe(String verb) {
    return "\n  " + verb + " by \"" + thread + "\" at\n" + stack.textFromSite("    ");
  }

  static String currentThread() {
    Thread thread = Thread.currentThread();
    String name = thread.getName();
    return name.isEmpty() ? "unnamed thread" : name;
  }
}
