package dev.memwake.agent;

import dev.memwake.agent.runtime.Tracking;
import dev.memwake.agent.source.Sources;
import dev.memwake.agent.weave.Privileges;
import dev.memwake.agent.weave.Weaver;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.Settings;
import dev.memwake.internal.heap.NativeMemory;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.jfr.FlightRecorderLink;
import dev.memwake.internal.jfr.OwnRecording;
import dev.memwake.internal.jfr.ResidentSampler;
import dev.memwake.internal.process.Jvm;
import dev.memwake.internal.stack.Stacks;
import java.lang.instrument.Instrumentation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The entry point for {@code -javaagent:memwake.jar}. */
public final class Agent {
  private static final int BAD_USAGE = 2;

  /** Flight Recorder and the agent need some megabytes between them before any block. */
  private static final long LEAST_HEAP = 15 << 20;

  private Agent() {}

  /** Called by the JVM before {@code main}. An exception from here would abort it. */
  public static void premain(@Nullable String argument, Instrumentation instrumentation) {
    String options = Objects.requireNonNullElse(argument, "");
    try {
      Settings settings = Settings.parse(options);
      if (Recorder.isStarted()) {
        if (!options.isEmpty() && !settings.equals(Recorder.get().settings())) {
          System.err.println("memwake: already loaded, so '" + options + "' is ignored");
        }
      } else if (Runtime.getRuntime().maxMemory() < LEAST_HEAP) {
        switchOff("the heap is too small to share. Run with -Xmx16m or more.");
      } else {
        start(settings, instrumentation);
      }
    } catch (IllegalArgumentException badOption) {
      System.err.println("memwake: " + badOption.getMessage());
      System.exit(BAD_USAGE);
    } catch (SecurityException denied) {
      switchOff(
          "a security manager denies it access. Grant memwake.jar java.security.AllPermission.");
    } catch (ReflectiveOperationException | RuntimeException | Error e) {
      switchOff("it does not fit this JVM: " + e);
    }
  }

  private static void switchOff(String reason) {
    System.err.println("memwake: the agent is switched off, since " + reason);
  }

  private static void start(Settings settings, Instrumentation instrumentation)
      throws ReflectiveOperationException {
    Privileges privileges = new Privileges(instrumentation);
    NativeMemory memory = UnsafeAccess.useInternal(privileges.lookup());
    Recorder recorder = Recorder.startForAgent(settings, memory);
    Stacks stacks = recorder.ledger().stacks();
    LoadedClasses classes = new LoadedClasses(instrumentation, stacks.rules().ownCode());
    recorder.verdicts().searchIn(classes);
    Weaver weaver = new Weaver(instrumentation, privileges, classes);
    Backtraces.fingerprinter(privileges).ifPresent(stacks::recognizeBy);
    Rehearsal.run(memory);
    Tracking tracking = new Tracking(recorder, weaver, privileges, classes);
    Sources.all().forEach(tracking::install);
    FlightRecorderLink link = recorder.link().orElse(null);
    if (link != null) {
      JfrPatches.awaitShutdownHooks(weaver, link, privileges);
      JfrPatches.shareStackWalks(weaver, link.stackTraceIds());
      JfrPatches.dropChunkFinalizer(weaver);
    }
    weaver.start();
    recorder.scopes().watchRuns(tracking::armForTests);
    if (link != null) {
      link.watchRecordings(tracking::arm);
      link.sampleResidentSize(
          new ResidentSampler(
              recorder.ledger(),
              recorder.quarantine(),
              settings.guard(),
              settings.malloc(),
              new Jvm(privileges.lookup())));
      link.connect();
    }
    if (settings.file() != null) {
      if (link == null) {
        throw new IllegalArgumentException("file= needs the module jdk.jfr, which this JVM lacks.");
      }
      OwnRecording.start(settings.file());
    }
  }
}
