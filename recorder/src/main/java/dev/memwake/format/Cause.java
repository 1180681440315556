package dev.memwake.format;

import org.jspecify.annotations.Nullable;

/** How a fault came about or came to light. */
public enum Cause implements Labelled {
  EXIT("still live at exit", null),
  LOST("lost while the program ran", null),
  COLLECTED("dropped without a release", null),
  CLEANER("released only by a cleaner", null),
  TOO_LATE("closed after its parent, when that no longer frees it", null),
  CHECKPOINT("still live at a checkpoint", null),
  CLOSED("still live when the allocator was closed", null),
  GROWTH("piling up", null),
  LIMIT("live when an allocation failed", null),
  DAMAGE("written", null),
  READ("read", "read"),
  WRITE("written", "written"),
  PASSED("given to native code after it was freed", "given to native code"),
  SIGNAL("in use at a crash", "hit"),
  RELEASE("freed twice", "freed again"),
  INTERIOR("freed", "freed"),
  NOT_OWNED("freed by a caller that does not own it", "freed"),
  UNKNOWN("freed, but no block is there", "freed"),
  CALL("called", "called");

  private final String phrase;
  private final @Nullable String act;

  Cause(String phrase, @Nullable String act) {
    this.phrase = phrase;
    this.act = act;
  }

  /** What happened to the block. */
  public String phrase() {
    return phrase;
  }

  /** What the thread that met the fault was doing, such as {@code written}. */
  public String verb() {
    return act == null ? "detected" : act;
  }

  /** Whether the detected stack is the faulty line, rather than where the fault came to light. */
  public boolean isCaughtInTheAct() {
    return act != null;
  }

  /** Whether it is the verdict of one census, which the next one replaces. */
  public boolean isVerdict() {
    return this == EXIT || this == LOST;
  }
}
