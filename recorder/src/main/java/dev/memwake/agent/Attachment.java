package dev.memwake.agent;

import dev.memwake.agent.attach.EarlierBlocks;
import dev.memwake.agent.source.described.DescribedSource;
import dev.memwake.format.AttachFolder;
import dev.memwake.internal.MallocMode;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.Settings;
import dev.memwake.internal.jfr.OwnRecording;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.instrument.Instrumentation;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** One recording for {@code analyzer --pid}, on a thread that ends with it. */
final class Attachment implements Runnable {
  private static final long POLL_MILLIS = 50;

  /** Long enough for the recording of an analyzer that was just killed to end. */
  private static final long TURN_SECONDS = 5;

  /** The default, which a later option overrides. */
  private static final String SAMPLED = "sample=512k,";

  private static final ReentrantLock TURN = new ReentrantLock();

  private final File folder;
  private final Instrumentation instrumentation;

  Attachment(File folder, Instrumentation instrumentation) {
    this.folder = folder;
    this.instrumentation = instrumentation;
  }

  @Override
  public void run() {
    // This fails unless the folder is an analyzer's, so that no other is ever deleted.
    try (FileChannel lock = FileChannel.open(file(AttachFolder.LOCK), StandardOpenOption.WRITE);
        OutputStream replies = new FileOutputStream(file(AttachFolder.REPLIES).toFile(), true)) {
      String last;
      try {
        last = takeTurn(lock, replies);
      } finally {
        AttachFolder.delete(folder);
      }
      reply(replies, last);
    } catch (IOException | RuntimeException | Error nobodyToTell) {
      // The program's handler of uncaught exceptions may end the process.
    }
  }

  /** Returns the last reply. */
  private String takeTurn(FileChannel lock, OutputStream replies) {
    try {
      if (!TURN.tryLock(TURN_SECONDS, TimeUnit.SECONDS)) {
        return AttachFolder.REFUSED + "Another analyzer is attached to it. Stop that one first.";
      }
      try {
        record(prepare(replies), lock, replies);
        return AttachFolder.DONE;
      } finally {
        TURN.unlock();
      }
    } catch (IllegalArgumentException refusal) {
      return AttachFolder.REFUSED + refusal.getMessage();
    } catch (Exception | Error failure) {
      return AttachFolder.REFUSED + "The agent stepped back, since " + Agent.reasonFor(failure);
    }
  }

  private Installation prepare(OutputStream replies)
      throws IOException, ReflectiveOperationException {
    String options;
    try (InputStream file = new FileInputStream(file(AttachFolder.OPTIONS).toFile())) {
      options = new String(file.readAllBytes(), StandardCharsets.UTF_8);
    }
    Settings settings = Settings.parse(SAMPLED + options);
    Installation agent = Installation.current();
    if (agent == null) {
      checkFit();
      return Installation.start(settings, DescribedSource.all(settings), instrumentation, true);
    }
    Settings first = agent.recorder().settings();
    // An agent that tracks every malloc from the start would lose its blocks by a change.
    if (agent.late() || (options.contains("malloc=") && first.malloc() != MallocMode.ON)) {
      agent.malloc().setMode(settings.malloc());
    }
    if (!options.replaceAll("malloc=\\w+|,", "").isBlank()
        && !Settings.parse(SAMPLED + options + ",malloc=" + first.malloc()).equals(first)) {
      reply(
          replies,
          AttachFolder.NOTE
              + "The process has the agent already, which keeps the options that it was first"
              + " given. Only malloc= can change without a restart.");
    }
    return agent;
  }

  private static void checkFit() {
    if (Recorder.isStarted()) {
      throw new IllegalArgumentException(
          "It has started Memwake's library without the agent, or the agent has failed in it."
              + " Restart it with -javaagent:memwake.jar.");
    }
    if (ModuleLayer.boot().findModule("jdk.jfr").isEmpty()) {
      throw new IllegalArgumentException(
          "It runs without Flight Recorder. Restart it with the module jdk.jfr.");
    }
    if (!Agent.hasRoom()) {
      throw new IllegalArgumentException("Its heap is too small to share. Use -Xmx16m or more.");
    }
  }

  private void record(Installation agent, FileChannel lock, OutputStream replies)
      throws IOException, InterruptedException {
    EarlierBlocks earlier = agent.earlierBlocks();
    try (OwnRecording recording = OwnRecording.prepare(file(AttachFolder.RECORDING))) {
      // The search comes first, or a block that sampling passed over would be counted twice.
      earlier.search();
      recording.sampleResidentSize(false);
      recording.start();
      earlier.admit();
      recording.sampleResidentSize(true);
      reply(replies, AttachFolder.STARTED + System.getProperty("jdk.jfr.repository", ""));
      while (lock.tryLock() == null) {
        Thread.sleep(POLL_MILLIS);
      }
      recording.stop();
    } finally {
      agent.rest();
    }
  }

  private Path file(String name) {
    return folder.toPath().resolve(name);
  }

  private static void reply(OutputStream replies, String line) throws IOException {
    replies.write((line.replace('\n', ' ') + "\n").getBytes(StandardCharsets.UTF_8));
  }
}
