package dev.memwake.agent;

import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.source.described.DescribedSource;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.Settings;
import dev.memwake.internal.blackbox.BlackBox;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.jfr.OwnRecording;
import dev.memwake.internal.process.AbortSignal;
import dev.memwake.internal.process.MemoryLimit;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.InvalidPathException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The entry points for {@code -javaagent:memwake.jar} and for {@code analyzer --pid}. */
public final class Agent {
  private static final int BAD_USAGE = 2;

  /** Flight Recorder and the agent need some megabytes between them before any block. */
  private static final long LEAST_HEAP = 15 << 20;

  private Agent() {}

  /** Called by the JVM before {@code main}. An exception from here would abort it. */
  public static void premain(@Nullable String argument, Instrumentation instrumentation) {
    try {
      if (!isJdkTool(
          System.getProperty("jdk.module.main", ""), System.getProperty("sun.java.command", ""))) {
        start(Objects.requireNonNullElse(argument, ""), instrumentation);
      }
    } catch (ReflectiveOperationException | RuntimeException | Error e) {
      switchOff(reasonFor(e));
    }
  }

  /** Called by the JVM at an attach. It returns at once, since jcmd would have to wait for it. */
  public static void agentmain(@Nullable String folder, Instrumentation instrumentation) {
    Attachment attachment =
        new Attachment(new File(Objects.requireNonNullElse(folder, "")), instrumentation);
    Thread thread = new Thread(attachment, "Memwake attach");
    thread.setDaemon(true);
    thread.start();
  }

  static boolean hasRoom() {
    return Runtime.getRuntime().maxMemory() >= LEAST_HEAP;
  }

  static String reasonFor(Throwable failure) {
    return failure instanceof SecurityException
        ? "a security manager denies it access. Grant memwake.jar java.security.AllPermission."
        : "it does not fit this JVM: " + failure;
  }

  private static void switchOff(String reason) {
    System.err.println("memwake: the agent is switched off, since " + reason);
  }

  /**
   * Whether the JVM runs jcmd, javac or the like, which get the agent from JAVA_TOOL_OPTIONS as the
   * program does. The source launcher is in javac's module, but runs a program.
   */
  static boolean isJdkTool(String mainModule, String command) {
    return (mainModule.startsWith("jdk.") || mainModule.startsWith("java."))
        && !command.startsWith("jdk.compiler/com.sun.tools.javac.launcher.");
  }

  private static void start(String options, Instrumentation instrumentation)
      throws ReflectiveOperationException {
    Settings settings;
    List<Source> described;
    try {
      settings = Settings.parse(options);
      described = DescribedSource.all(settings);
    } catch (IllegalArgumentException badOption) {
      System.err.println("memwake: " + badOption.getMessage());
      System.exit(BAD_USAGE);
      return;
    }
    if (Recorder.isStarted()) {
      if (!options.isEmpty() && !settings.equals(Recorder.get().settings())) {
        System.err.println("memwake: already loaded, so '" + options + "' is ignored");
      }
    } else if (!hasRoom()) {
      switchOff("the heap is too small to share. Run with -Xmx16m or more.");
    } else {
      Installation installation = Installation.start(settings, described, instrumentation, false);
      MemoryLimit limit = new MemoryLimit(settings.limit());
      installation.recorder().verdicts().keepWithin(() -> limit.now().spare());
      if (settings.file() != null || settings.jmx()) {
        record(settings.file(), installation, limit);
      }
    }
  }

  /** One machine's full disk or small runtime must not stop a service. Checked tests still work. */
  private static void record(@Nullable String name, Installation installation, MemoryLimit limit) {
    Recorder recorder = installation.recorder();
    if (recorder.link().isEmpty()) {
      recordNothing(
          (name == null ? "jmx=on" : "file=") + " needs the module jdk.jfr, which this JVM lacks.");
      return;
    }
    try {
      BlackBox box = null;
      if (name == null) {
        // The agent tracks only while a recording runs.
        OwnRecording.prepareWithoutFile(false).start();
      } else {
        AbortSignal.treatAsCrash(UnsafeAccess.lookup());
        box =
            BlackBox.start(name, recorder, limit, installation.tracking()::ignoreThisThread)
                .orElse(null);
      }
      if (recorder.settings().jmx()) {
        ManagementPatch.publish(installation, box, limit);
      }
    } catch (IOException | InvalidPathException e) {
      recordNothing(
          "file=" + name + " cannot be written. Name a file in a folder that exists (" + e + ").");
    } catch (IllegalStateException e) {
      recordNothing(
          "Flight Recorder cannot start. It needs a folder to write in, which is java.io.tmpdir unless"
              + " -XX:FlightRecorderOptions:repository= names another ("
              + e.getMessage()
              + ").");
    }
  }

  private static void recordNothing(String reason) {
    System.err.println("memwake: nothing is recorded, since " + reason);
  }
}
