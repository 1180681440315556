package programs.process;

/** Runs a step at a steady rate. On a busy machine it catches up, so that the rate holds. */
final class Rounds {
  private static final long NANOS_EACH = 25_000_000;

  /** One round of work. */
  interface Step {
    void run(int round) throws Exception;
  }

  private Rounds() {}

  /** For long enough that the growth rule applies. */
  static void run(Step step) throws Exception {
    long start = System.nanoTime();
    for (int round = 0; round < 260; round++) {
      step.run(round);
      Thread.sleep(Math.max(0, start + round * NANOS_EACH - System.nanoTime()) / 1_000_000);
    }
  }
}
