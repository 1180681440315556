package dev.memwake.agent;

import dev.memwake.agent.weave.Privileges;
import dev.memwake.internal.Settings;
import dev.memwake.internal.jfr.FlightRecorderLink;
import java.lang.invoke.MethodType;

/**
 * Brings Flight Recorder up on another core while the agent is being set up, if a recording is
 * about to start anyway. Each of the two takes a few tenths of a second.
 */
final class JfrHeadStart extends Thread {
  private static final long MOST_MILLIS = 10_000;

  private JfrHeadStart() {
    super("Memwake start-up");
    setDaemon(true);
  }

  static JfrHeadStart ifWanted(Settings settings, Privileges privileges) {
    JfrHeadStart thread = new JfrHeadStart();
    if (Runtime.getRuntime().availableProcessors() > 1
        && (settings.file() != null || isRecordingAskedFor(privileges))) {
      thread.start();
    }
    return thread;
  }

  @Override
  public void run() {
    try {
      FlightRecorderLink.bringUp();
    } catch (RuntimeException | Error failure) {
      // The recording's own start meets the same failure, and reports it.
    }
  }

  /** A class that is half loaded as the weaver starts would escape it, so wait before that. */
  void await() {
    try {
      join(MOST_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static boolean isRecordingAskedFor(Privileges privileges) {
    try {
      String[] arguments =
          (String[])
              privileges
                  .lookup()
                  .findStatic(
                      Class.forName("jdk.internal.misc.VM"),
                      "getRuntimeArguments",
                      MethodType.methodType(String[].class))
                  .invokeExact();
      return String.join(" ", arguments).contains("-XX:StartFlightRecording");
    } catch (Throwable otherJdk) {
      return false;
    }
  }
}
