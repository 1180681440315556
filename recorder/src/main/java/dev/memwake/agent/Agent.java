package dev.memwake.agent;

import dev.memwake.agent.source.Sources;
import dev.memwake.agent.track.Tracking;
import dev.memwake.agent.weave.Privileges;
import dev.memwake.agent.weave.Weaver;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.Settings;
import dev.memwake.internal.heap.NativeMemory;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.jfr.FlightRecorderLink;
import java.lang.instrument.Instrumentation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The entry point for {@code -javaagent:memwake.jar}. */
public final class Agent {
  private static final int BAD_USAGE = 2;

  private Agent() {}

  /** Called by the JVM before {@code main}, and before it starts a recording. */
  public static void premain(@Nullable String argument, Instrumentation instrumentation) {
    String options = Objects.requireNonNullElse(argument, "");
    Settings settings;
    try {
      settings = Settings.parse(options);
    } catch (IllegalArgumentException e) {
      // An exception from here would abort the JVM with a core dump.
      System.err.println("memwake: " + e.getMessage());
      System.exit(BAD_USAGE);
      return;
    }
    if (Recorder.isStarted()) {
      if (!options.isEmpty() && !settings.equals(Recorder.get().settings())) {
        System.err.println("memwake: already loaded, so '" + options + "' is ignored");
      }
      return;
    }
    try {
      start(settings, instrumentation);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      System.err.println(
          "memwake: the agent is switched off, since it does not fit this JVM: " + e);
    }
  }

  private static void start(Settings settings, Instrumentation instrumentation)
      throws ReflectiveOperationException {
    Privileges privileges = new Privileges(instrumentation);
    Weaver weaver = new Weaver(instrumentation, privileges);
    NativeMemory memory = UnsafeAccess.useInternal(privileges.lookup());
    Recorder recorder = Recorder.startForAgent(settings, memory);
    Backtraces.fingerprinter(privileges).ifPresent(recorder.ledger().stacks()::recognizeBy);
    Rehearsal.run(memory);

    Tracking tracking = new Tracking(recorder, weaver, privileges);
    Sources.all().forEach(tracking::install);
    FlightRecorderLink link = recorder.link().orElse(null);
    if (link != null) {
      tracking.install(new LastShutdownHook(link, privileges));
      JfrPatches.shareStackWalks(weaver, link.stackTraceIds());
      JfrPatches.dropChunkFinalizer(weaver);
    }
    weaver.start();
    recorder.ledger().scopes().watchRuns(tracking::armForTests);
    if (link != null) {
      link.watchRecordings(tracking::arm);
      link.connect();
    }
  }
}
