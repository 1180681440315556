package dev.memwake.agent;

import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.attach.EarlierBlocks;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.Tracking;
import dev.memwake.agent.source.Sources;
import dev.memwake.agent.source.malloc.MallocSource;
import dev.memwake.agent.weave.Privileges;
import dev.memwake.agent.weave.Weaver;
import dev.memwake.internal.MallocMode;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.Settings;
import dev.memwake.internal.heap.NativeMemory;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.jfr.FlightRecorderLink;
import dev.memwake.internal.jfr.ResidentSampler;
import dev.memwake.internal.process.Jvm;
import dev.memwake.internal.stack.Stacks;
import java.lang.instrument.Instrumentation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The agent once its hooks are in. A JVM has at most one.
 *
 * @param late whether it came by an attach. Then only an attach arms it, and not a recording that
 *     the program has for reasons of its own.
 */
record Installation(
    Recorder recorder,
    Weaver weaver,
    Tracking tracking,
    EarlierBlocks earlierBlocks,
    MallocSource malloc,
    boolean late) {
  private static volatile @Nullable Installation current;

  static @Nullable Installation current() {
    return current;
  }

  static Installation start(
      Settings settings, List<Source> described, Instrumentation instrumentation, boolean late)
      throws ReflectiveOperationException {

    Privileges privileges = new Privileges(instrumentation);

    NativeMemory memory = UnsafeAccess.useInternal(privileges.lookup());
    Recorder recorder = Recorder.startForAgent(settings, memory);
    Stacks stacks = recorder.ledger().stacks();
    LoadedClasses classes = new LoadedClasses(instrumentation, stacks.rules().ownCode());
    recorder.verdicts().searchIn(classes);
    if (late) {
      classes.catchUp(privileges.lookup());
    }
    Weaver weaver = new Weaver(instrumentation, privileges, classes);
    Backtraces.fingerprinter().ifPresent(stacks::recognizeBy);
    Rehearsal.run(memory);

    NativeBlocks blocks = NativeBlocks.of(recorder);
    Tracking tracking = new Tracking(recorder, weaver, classes, blocks::contain);
    EarlierBlocks earlierBlocks = new EarlierBlocks(recorder, classes, tracking);
    MallocSource malloc = new MallocSource();
    Sources.builtIn(blocks, tracking.endingThreads(), earlierBlocks).forEach(tracking::install);
    described.forEach(tracking::install);
    tracking.install(malloc);
    if (!late) {
      // A method that is running would lose its line numbers if its class were rewritten now.
      tracking.tagCalls();
    }

    FlightRecorderLink link = recorder.link().orElse(null);
    if (link != null) {
      JfrPatches.awaitShutdownHooks(weaver, link, privileges);
      JfrPatches.judgeBeforeTheLock(weaver, link, privileges);
      JfrPatches.shareStackWalks(weaver, link.stackTraceIds());
      JfrPatches.dropChunkFinalizer(weaver);
      JfrPatches.spellOutStrings(weaver);
    }

    weaver.start();
    recorder.scopes().watchRuns(tracking::armForTests);
    if (link != null) {
      if (late) {
        link.ignoreOtherRecordings();
      }
      link.watchRecordings(
          recording -> {
            if (recording
                && !tracking.isArmed()
                && (late || classes.hasProgramStarted() || settings.sample() > 0)) {
              recorder.ledger().gaps().noteMissedBlocks();
            }
            tracking.arm(recording);
          });
      link.eachSecond(() -> classes.forgetUnloaded(stacks));
      link.sampleResidentSize(
          new ResidentSampler(
              recorder.ledger(),
              recorder.quarantine(),
              settings.guard(),
              malloc,
              new Jvm(privileges.lookup())));
      link.connect();
    }
    Installation started =
        new Installation(recorder, weaver, tracking, earlierBlocks, malloc, late);
    current = started;
    return started;
  }

  /** Ends an attach, and gives back the heap that it took. */
  void rest() {
    malloc.setMode(late ? MallocMode.OFF : recorder.settings().malloc());
    if (late) {
      earlierBlocks.forgetAllBlocks();
    }
    earlierBlocks.forget();
  }
}
