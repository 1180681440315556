package dev.memwake.analyzer.cli;

import dev.memwake.analyzer.attach.AttachedJvm;
import dev.memwake.analyzer.attach.LiveView;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Refusal;
import dev.memwake.analyzer.read.Recordings;
import dev.memwake.analyzer.replay.Replay;
import dev.memwake.format.Packages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The recording that {@code --pid} makes. Its file is deleted at the close, unless it is saved. */
final class LiveRecording implements AutoCloseable {
  private static final Duration BEAT = Duration.ofSeconds(1);

  /** Each redraw reads the recording anew, which may take only this share of a core. */
  private static final int READING_SHARE = 4;

  private final RecordOptions options;
  private final Packages packages;
  private final Terminal terminal;
  private final Interrupt interrupt = new Interrupt();
  private @Nullable Path temporary;

  LiveRecording(RecordOptions options, Packages packages, Terminal terminal) {
    this.options = options;
    this.packages = packages;
    this.terminal = terminal;
  }

  /** Records until the time is up, the user interrupts or the process ends. Returns the file. */
  Path make() throws IOException, InterruptedException {
    Duration duration = options.duration();
    // A signal during the attach must not leave its files behind either.
    interrupt.listen();
    try (AttachedJvm jvm =
        AttachedJvm.attach(options.pid(), options.agentOptions(packages), terminal::note)) {
      try (Screen screen = new Screen(terminal.out())) {
        watch(jvm, duration, screen);
      } catch (IOException terminalGone) {
        // The recording can still be saved, and the report may go to a file.
      }
      Path file = options.save();
      if (file == null) {
        file = Files.createTempFile("memwake-", ".jfr");
        temporary = file;
      }
      jvm.finish(file);
      return file;
    }
  }

  @Override
  public void close() throws IOException {
    interrupt.stopListening();
    if (temporary != null) {
      Files.deleteIfExists(temporary);
    }
  }

  private void watch(AttachedJvm jvm, Duration duration, Screen screen)
      throws IOException, InterruptedException {
    LiveView view = new LiveView(options.pid());
    long start = System.nanoTime();
    boolean over = false;
    while (!over && jvm.isAlive()) {
      long drawing = System.nanoTime();
      if (terminal.live()) {
        screen.draw(view.lines(since(start), soFar(jvm)));
      }
      Duration took = since(drawing);
      Duration pause = Collections.max(List.of(BEAT, took.multipliedBy(READING_SHARE))).minus(took);
      Duration left = duration.minus(since(start));
      over = interrupt.await(Collections.min(List.of(pause, left))) || left.compareTo(pause) <= 0;
    }
  }

  /** Null before JFR's first flush, or if it moves a file that is being read. */
  private @Nullable Analysis soFar(AttachedJvm jvm) {
    try {
      Replay replay = new Replay(packages);
      Recordings.read(List.of(jvm.repository()), replay, share -> {});
      return replay.finish(false);
    } catch (Refusal | UncheckedIOException notYet) {
      return null;
    }
  }

  private static Duration since(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime);
  }
}
