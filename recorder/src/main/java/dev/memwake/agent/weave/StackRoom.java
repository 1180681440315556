package dev.memwake.agent.weave;

/**
 * Keeps the agent's slow work off the end of a thread's stack. That work may load a class or link a
 * lambda, and a stack overflow in there makes the JVM print an assertion of its own, or leaves a
 * class of the JDK's unusable for good. An overflow in here is harmless, and costs only one step.
 */
public final class StackRoom {
  /** A stack with fewer frames than this is not taken to be near its end. */
  public static final int DEEP = 256;

  /** Each takes about 100 bytes when it is compiled, and 250 when it is not. */
  private static final int TRIAL_FRAMES = 256;

  private StackRoom() {}

  /** Throws a StackOverflowError if the stack is deep, and has only some 30 KB left. */
  public static void require() {
    try {
      long unused = descend(TRIAL_FRAMES, 1, 2, 3, 4, 5, 6, 7, 8);
    } catch (StackOverflowError full) {
      // A thread with a tiny stack never has that much, and must still be tracked.
      if (full.getStackTrace().length >= DEEP + TRIAL_FRAMES) {
        throw full;
      }
    }
  }

  /** Each argument is needed after the call, so that no compiler can make the frames small. */
  private static long descend(
      int frames, long a, long b, long c, long d, long e, long f, long g, long h) {
    return frames == 0
        ? a
        : ((((descend(frames - 1, b, c, d, e, f, g, h, a) ^ a) * b ^ c) * d ^ e) * f ^ g) * h;
  }
}
