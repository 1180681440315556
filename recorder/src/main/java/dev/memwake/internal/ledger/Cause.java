package dev.memwake.internal.ledger;

import java.util.Locale;

/** How a fault came about or came to light. */
public enum Cause {
  EXIT("still live when the JVM exited", "detected"),
  COLLECTED("dropped without a release", "detected"),
  CLEANER("left for a cleaner to release", "detected"),
  CHECKPOINT("still live at a checkpoint", "detected"),
  CLOSED("still live when the allocator was closed", "detected"),
  READ("read", "read"),
  WRITE("written", "written"),
  DAMAGE("written", "detected"),
  RELEASE("freed twice", "freed again"),
  INTERIOR("freed", "freed"),
  NOT_OWNED("freed by a caller that does not own it", "freed"),
  UNKNOWN("freed, but no block is there", "freed"),
  CALL("called", "called");

  private final String phrase;
  private final String verb;

  Cause(String phrase, String verb) {
    this.phrase = phrase;
    this.verb = verb;
  }

  /** The word in events. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** What happened to the block. */
  String phrase() {
    return phrase;
  }

  /** What the thread that met the fault was doing. */
  String verb() {
    return verb;
  }
}
