package dev.memwake.analyzer.command;

import dev.memwake.analyzer.model.Gap;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A JVM under a command, as the note of its {@link StarterAgent} describes it. */
record StartedJvm(Path noteFile, Properties note) {
  private static final int JCMD_SECONDS = 60;

  /** The system counts a process's start from the boot, which it knows only to the second. */
  private static final int CLOCK_SLACK_SECONDS = 2;

  static List<StartedJvm> allIn(Path folder) throws IOException {
    List<StartedJvm> jvms = new ArrayList<>();
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(folder, "*" + StarterAgent.NOTE_ENDING)) {
      for (Path file : files) {
        var note = new Properties();
        try (InputStream in = Files.newInputStream(file)) {
          note.load(in);
        }
        jvms.add(new StartedJvm(file, note));
      }
    }
    return jvms;
  }

  /** By its lock, since a process id can be reused, and stays taken until the parent has looked. */
  boolean isRunning() {
    if (note.isEmpty()) {
      return true; // it is about to take the lock
    }
    try (FileChannel file = FileChannel.open(noteFile, StandardOpenOption.WRITE)) {
      return file.tryLock(StarterAgent.LOCKED_BYTE, 1, false) == null;
    } catch (IOException noLocks) {
      return false;
    }
  }

  /** A JVM that crashes leaves its recording in its working folder. */
  Optional<Path> recording() {
    String workingFolder = note.getProperty(StarterAgent.WORKING_FOLDER, "");
    return Stream.of(
            Path.of(workingFolder, "hs_err_pid" + pid() + ".jfr"),
            Path.of(noteFile + StarterAgent.RECORDING_ENDING))
        .filter(file -> file.toFile().length() > 0)
        .filter(file -> file.toFile().lastModified() >= noteFile.toFile().lastModified())
        .findFirst();
  }

  /** Says why it has no recording. */
  Gap gap() {
    String otherwise =
        "left no recording: it was killed or halted, or its standard error says why.";
    return Gap.hiding(
        "jvm-unchecked",
        name() + " " + note.getProperty(StarterAgent.UNCHECKED_BECAUSE, otherwise));
  }

  String name() {
    String program = note.getProperty(StarterAgent.PROGRAM, "");
    return "The JVM"
        + (pid() == 0 ? "" : " " + pid())
        + (program.isEmpty() ? "" : " of " + program);
  }

  /** Has it write its recording and go on without one. If that fails, it has a {@link #gap}. */
  void stopRecording(Instant commandStart) throws InterruptedException {
    // jcmd sends a signal, and the id of a JVM in a container means another process here.
    if (ProcessHandle.of(pid())
        .flatMap(process -> process.info().startInstant())
        .filter(start -> start.plusSeconds(CLOCK_SLACK_SECONDS).isAfter(commandStart))
        .isEmpty()) {
      return;
    }
    Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
    try {
      Process stopping =
          new ProcessBuilder(jcmd.toString(), Long.toString(pid()), "JFR.stop", "name=memwake")
              .redirectErrorStream(true)
              .redirectOutput(Redirect.DISCARD)
              .start();
      if (!stopping.waitFor(JCMD_SECONDS, TimeUnit.SECONDS)) {
        stopping.destroy();
      }
    } catch (IOException noJcmd) {
      // The analyzer runs on a JRE.
    }
  }

  private long pid() {
    return Long.parseLong(note.getProperty(StarterAgent.PID, "0"));
  }
}
