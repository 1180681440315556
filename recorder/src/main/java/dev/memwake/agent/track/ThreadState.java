package dev.memwake.agent.track;

import dev.memwake.internal.Sampler;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** What the agent keeps for each thread. Only that thread touches it. */
public final class ThreadState {
  final Sampler sampler;

  /** The block that a JDK class is about to take from {@code Unsafe}. */
  @Nullable Request request;

  private final Pinning pinning;
  private int depth;

  ThreadState(long sampleInterval, Pinning pinning) {
    this.sampler = new Sampler(sampleInterval, () -> ThreadLocalRandom.current().nextDouble());
    this.pinning = pinning;
  }

  /** Marks the thread as inside a hook, until {@link #leave}. */
  public void enter() {
    if (depth == 0) {
      pinning.pin();
    }
    depth++;
  }

  public void leave() {
    depth--;
    if (depth == 0) {
      pinning.unpin();
    }
  }

  /** Whether the agent's own work, such as loading a class, has led to this hook. */
  public boolean isReentered() {
    return depth > 1;
  }
}
