package dev.memwake.internal.jfr;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.text.ParseException;
import java.util.Objects;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/** The recording that {@code file=} asks for. It has only the events that the analyzer reads. */
public final class OwnRecording {
  /** As {@code -XX:StartFlightRecording} keeps by default. */
  private static final long MOST_BYTES = 250L << 20;

  private OwnRecording() {}

  /**
   * Starts it. JFR writes it at exit. In the name, {@code %p} stands for the process id.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static void start(String name) {
    String file =
        name.contains("%p") ? name.replace("%p", "" + ProcessHandle.current().pid()) : name;
    try (InputStream settings = OwnRecording.class.getResourceAsStream("memwake.jfc")) {
      Reader text = new InputStreamReader(Objects.requireNonNull(settings), StandardCharsets.UTF_8);
      Recording recording = new Recording(Configuration.create(text));
      recording.setName("memwake");
      recording.setMaxSize(MOST_BYTES);
      recording.setDumpOnExit(true);
      recording.setDestination(Path.of(file).toAbsolutePath());
      recording.start();
    } catch (IOException | InvalidPathException e) {
      throw new IllegalArgumentException(
          "file=" + name + " cannot be written. Name a file in a folder that exists (" + e + ").",
          e);
    } catch (ParseException e) {
      throw new LinkageError("memwake.jar is damaged", e);
    }
  }
}
