package dev.memwake.internal.ledger;

/** Spreads threads over the copies of something that they would otherwise contend for. */
final class Stripes {
  static final int COUNT = 16;

  private Stripes() {}

  @SuppressWarnings("deprecation") // Thread.threadId() is not in JDK 17.
  static int ofThisThread() {
    return (int) Thread.currentThread().getId() & (COUNT - 1);
  }
}
