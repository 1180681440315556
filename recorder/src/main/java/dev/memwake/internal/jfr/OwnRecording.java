package dev.memwake.internal.jfr;

import dev.memwake.internal.heap.UnsafeAccess;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.text.ParseException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import org.jspecify.annotations.Nullable;

/**
 * The recording of {@code file=} or of an attach. It has only the events that the analyzer reads.
 */
public final class OwnRecording implements AutoCloseable {
  static final String NAME = "memwake";

  /** As {@code -XX:StartFlightRecording} keeps by default. */
  private static final long MOST_BYTES = 250L << 20;

  /** Kept, since an attach deletes its copy of the jar. */
  private static volatile @Nullable Map<String, String> settings;

  private final Recording recording;

  private OwnRecording(Recording recording) {
    this.recording = recording;
  }

  /**
   * Brings JFR up, which is the slow part, and empties the file.
   *
   * @throws IllegalStateException if JFR cannot start, as when it has no folder for its repository
   */
  public static OwnRecording prepare(Path file) throws IOException {
    OwnRecording own = prepareWithoutFile(true);
    try {
      own.recording.setDumpOnExit(true);
      own.recording.setDestination(file);
      return own;
    } catch (IOException e) {
      own.close();
      throw e;
    }
  }

  /** The same for a recording that JFR itself writes to no file but its repository's, if any. */
  public static OwnRecording prepareWithoutFile(boolean toDisk) {
    Recording recording = new Recording(settings());
    recording.setName(NAME);
    recording.setToDisk(toDisk);
    recording.setMaxSize(MOST_BYTES);
    return new OwnRecording(recording);
  }

  /** It needs the agent. */
  public RecordingChunks chunks(FlightRecorderLink link) throws ReflectiveOperationException {
    return new RecordingChunks(recording, link, UnsafeAccess.lookup());
  }

  /** If it was given a file, JFR writes that at {@link #stop}, or else at exit. */
  public void start() {
    recording.start();
  }

  /** An attach holds these back until it has admitted the earlier blocks, which are no rise. */
  public void sampleResidentSize(boolean on) {
    Map<String, String> changed = new HashMap<>(settings());
    changed.put("memwake.Resident#enabled", Boolean.toString(on));
    changed.put("jdk.ResidentSetSize#enabled", Boolean.toString(on));
    recording.setSettings(changed);
  }

  /** Does nothing if someone else has stopped it, as jcmd can. */
  public void stop() {
    if (recording.getState() == RecordingState.RUNNING) {
      recording.stop();
    }
  }

  @Override
  public void close() {
    recording.close();
  }

  private static Map<String, String> settings() {
    Map<String, String> known = settings;
    if (known == null) {
      try (InputStream file = OwnRecording.class.getResourceAsStream("memwake.jfc")) {
        Reader text = new InputStreamReader(Objects.requireNonNull(file), StandardCharsets.UTF_8);
        known = Configuration.create(text).getSettings();
      } catch (IOException | ParseException e) {
        throw new LinkageError("memwake.jar is damaged", e);
      }
      settings = known;
    }
    return known;
  }
}
