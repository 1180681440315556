package dev.memwake.internal.jfr;

import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.search.Threads;
import dev.memwake.internal.verdict.BoundedWait;
import dev.memwake.internal.verdict.Ruling;
import dev.memwake.internal.verdict.VerdictPoint;
import dev.memwake.internal.verdict.Verdicts;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's orderly exit. JFR ends its recordings in a shutdown hook, which races those of the
 * application, and a block that one of them frees must not look leaked. So JFR's waits for the
 * others. It cannot wait for ever: one of them may be waiting for the recording.
 */
public final class Exit {
  /** Under the 30 s after which Kubernetes kills a process. */
  private static final Duration LONGEST = Duration.ofSeconds(25);

  private static final Duration QUIET_WITH_BLOCKS = Duration.ofSeconds(10);
  private static final Duration QUIET_WITHOUT = Duration.ofSeconds(2);
  private static final Thread NEVER_ADDED = new Thread(null, null, "Memwake exit probe", 0, false);

  private final Ledger ledger;
  private final Verdicts verdicts;
  private final ShutdownHooks guessed = new ShutdownHooks();
  private volatile @Nullable Thread recordersHook;
  private volatile Reference<Thread> lastDumper = new WeakReference<>(null);
  private volatile boolean halting;
  private volatile boolean hooksEnded;
  private Verdicts.@Nullable Survey survey;

  static {
    NEVER_ADDED.setContextClassLoader(null);
  }

  Exit(Ledger ledger, Verdicts verdicts) {
    this.ledger = ledger;
    this.verdicts = verdicts;
  }

  public static boolean hasBegun() {
    try {
      Runtime.getRuntime().removeShutdownHook(NEVER_ADDED);
      return false;
    } catch (IllegalStateException shutdownInProgress) {
      return true;
    }
  }

  /** For the agent to call as JFR's hook begins, before that has taken any lock. */
  public void awaitHooks(Collection<Thread> hooks) {
    recordersHook = Thread.currentThread();
    await(
        () ->
            hooks.stream()
                .filter(hook -> hook != recordersHook && hook.getState() != Thread.State.TERMINATED)
                .count());
    // JFR writes a stopped recording outside its lock, from chunks that its hook would now delete.
    BoundedWait.until(() -> !isWriting(lastDumper.get()), QUIET_WITH_BLOCKS);
  }

  /** Notes that the calling thread is ending a recording or a dump, and will then write it. */
  void noteDump() {
    lastDumper = new WeakReference<>(Thread.currentThread());
  }

  /** For the agent to call when a hook halts the JVM, which must not cost the recording. */
  public void awaitRecordings() {
    halting = true;
    BoundedWait.until(
        () -> {
          Thread hook = recordersHook;
          return hook != null && (hook == Thread.currentThread() || !hook.isAlive());
        },
        QUIET_WITH_BLOCKS);
  }

  /** Notes the threads that are there before the exit, and so are no hooks. */
  void callRoll() {
    guessed.callRoll();
  }

  /**
   * Whether the calling thread is JFR's hook. Another hook may dump a recording while the rest
   * still run, so without the agent's word it is the thread on which JFR acts with no caller.
   */
  boolean isRecordersHook() {
    if (recordersHook != null) {
      return recordersHook == Thread.currentThread();
    }
    List<String> classes =
        Arrays.stream(Thread.currentThread().getStackTrace())
            .map(StackTraceElement::getClassName)
            .filter(name -> !name.equals(Thread.class.getName()))
            .toList();
    String oldest = classes.isEmpty() ? "" : classes.get(classes.size() - 1);
    return hasBegun() && oldest.startsWith("jdk.jfr.") && !oldest.contains(".dcmd.");
  }

  boolean haveHooksEnded() {
    return hooksEnded;
  }

  /** The last verdict on the live blocks. Each recording that ends gets the same. */
  synchronized Verdicts.Survey judge() {
    Verdicts.Survey known = survey;
    if (known == null) {
      if (recordersHook == null) {
        // JFR's lock is held by now, so this waits only while a block is at stake.
        await(() -> verdicts.anyUnreleased() ? guessed.countRunning() : 0);
        hooksEnded |= !guessed.isSureOfOne();
      }
      ledger.reportOrphans();
      ledger.freeze();
      known = verdicts.survey(hooksEnded ? VerdictPoint.EXIT : VerdictPoint.DUMP);
      survey = known;
      if (!hooksEnded) {
        ledger.gaps().open(outlasted(known));
      }
    }
    return known;
  }

  private void await(LongSupplier running) {
    long[] fewestBlocks = {ledger.liveEntries()};
    BoundedWait.untilZero(
        () -> {
          // A hook that ends, or that frees blocks, is getting somewhere.
          fewestBlocks[0] = Math.min(fewestBlocks[0], ledger.liveEntries());
          long hooks = halting ? 0 : running.getAsLong();
          hooksEnded = hooks == 0;
          return hooksEnded ? 0 : hooks + fewestBlocks[0];
        },
        verdicts.anyUnreleased() ? QUIET_WITH_BLOCKS : QUIET_WITHOUT,
        LONGEST);
  }

  private static boolean isWriting(@Nullable Thread thread) {
    boolean[] writing = {false};
    Threads.forEachStack(
        thread == null ? List.of() : List.of(thread),
        (same, stack) ->
            writing[0] =
                Arrays.stream(stack)
                    .anyMatch(
                        frame ->
                            frame
                                .getClassName()
                                .matches("jdk.jfr.internal.(PlatformRecording|dcmd.DCmdDump)")));
    return writing[0];
  }

  private static Gap outlasted(Verdicts.Survey survey) {
    boolean undecided = survey.rulings().stream().anyMatch(Ruling::isOpen);
    return new Gap(
        "shutdown-hook",
        "A shutdown hook was still running, and may have been waiting for this recording, so the"
            + " recording ended first. "
            + (undecided ? "Blocks that the hook may yet release" : "What the hook did after that")
            + " could not be judged.",
        undecided);
  }
}
