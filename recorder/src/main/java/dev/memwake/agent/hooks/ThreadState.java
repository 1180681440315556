package dev.memwake.agent.hooks;

import dev.memwake.agent.weave.TagCode;
import dev.memwake.internal.Sampler;
import dev.memwake.internal.ledger.Origin;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What the agent keeps for each thread. Only that thread touches it. */
public final class ThreadState {
  private static final long NANOS_BETWEEN_NOTES = TimeUnit.MILLISECONDS.toNanos(50);
  private static final int NOTE_SLOTS = 16;

  final Sampler sampler;

  /** The thread is running a self-test, whose blocks no recording shows. */
  boolean selfTesting;

  /** The block that a JDK class is about to take from {@code Unsafe}. */
  public @Nullable PendingAllocation pending;

  /** The tag of the allocator call that the thread is in. */
  int callTag = CallTags.NONE;

  /** The thread may be in a static initializer, which only a whole stack can show. */
  boolean initializing;

  int loadsSeen;

  private final Pinning pinning;
  private int depth;
  private long @Nullable [] nextNotes;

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

  /** Whether to note its variables again for this origin, which costs as much as ten stacks. */
  boolean isDueToNoteVariables(Origin origin) {
    // Virtual threads are many and short, and each would pay for a first note.
    if (pinning != Pinning.NONE) {
      return false;
    }
    long now = System.nanoTime();
    long[] times = nextNotes;
    if (times == null) {
      times = new long[NOTE_SLOTS];
      Arrays.fill(times, now);
      nextNotes = times;
    }
    boolean due = now - times[origin.id() % NOTE_SLOTS] >= 0;
    if (due) {
      times[origin.id() % NOTE_SLOTS] = now + NANOS_BETWEEN_NOTES;
    }
    return due;
  }

  /** Runs a task from inside an advice as the program would, so that the hooks in it work. */
  public void asTheProgram(Task task) throws Throwable {
    leave();
    try {
      task.run();
    } finally {
      enter();
    }
  }

  /**
   * Takes what {@link TagCode} reports. A library's call inside a tagged one keeps the outer tag.
   */
  void noteTag(int tag) {
    if (tag == TagCode.INITIALIZING) {
      initializing = true;
    } else if (tag == -callTag) {
      callTag = CallTags.NONE;
    } else if (tag > 0 && (callTag == CallTags.NONE || CallTags.isOwn(tag))) {
      callTag = tag;
    }
  }

  boolean isInHook() {
    return depth > 0;
  }

  /** Whether the agent's own work, such as loading a class, has led to this hook. */
  public boolean isReentered() {
    return depth > 1;
  }
}
