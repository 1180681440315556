package dev.memwake.agent;

import dev.memwake.internal.Recorder;
import dev.memwake.internal.Settings;
import dev.memwake.internal.jfr.OwnRecording;
import java.io.File;
import java.lang.instrument.Instrumentation;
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
    String options = Objects.requireNonNullElse(argument, "");
    try {
      Settings settings = Settings.parse(options);
      if (Recorder.isStarted()) {
        if (!options.isEmpty() && !settings.equals(Recorder.get().settings())) {
          System.err.println("memwake: already loaded, so '" + options + "' is ignored");
        }
      } else if (!hasRoom()) {
        switchOff("the heap is too small to share. Run with -Xmx16m or more.");
      } else {
        start(settings, instrumentation);
      }
    } catch (IllegalArgumentException badOption) {
      System.err.println("memwake: " + badOption.getMessage());
      System.exit(BAD_USAGE);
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

  private static void start(Settings settings, Instrumentation instrumentation)
      throws ReflectiveOperationException {
    Recorder recorder = Installation.start(settings, instrumentation, false).recorder();
    if (settings.file() != null) {
      if (recorder.link().isEmpty()) {
        throw new IllegalArgumentException("file= needs the module jdk.jfr, which this JVM lacks.");
      }
      OwnRecording.prepare(settings.file()).start();
    }
  }
}
