package dev.memwake.internal.ledger;

import dev.memwake.internal.stack.Stack;

/** Which thread did something, and where. */
public record Trace(String thread, Stack stack) {
  public static Trace onThisThread(Stack stack) {
    return new Trace(currentThread(), stack);
  }

  /** Whether the thread is one on which the JDK or a library runs clean-ups after a collection. */
  public boolean isByCleaner() {
    return thread.equals("Finalizer")
        || thread.equals("Reference Handler")
        || thread.contains("Cleaner");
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
