package dev.memwake.internal.jfr;

import dev.memwake.internal.heap.UnsafeAccess;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;

/**
 * The chunk files of a running recording. The public ways to end a chunk all make a new recording,
 * and a snapshot also has every other recording sample its old objects, so this goes below them.
 */
public final class RecordingChunks {
  private static final String INSIDE = "jdk.jfr.internal.";

  private final Recording recording;
  private final FlightRecorderLink link;
  private final Object inner;

  /** JFR's {@code PlatformRecorder}, whose monitor guards all that is used here. */
  private final Object recorder;

  private final MethodHandle rotate;
  private final MethodHandle chunksOf;
  private final MethodHandle fileOf;

  RecordingChunks(Recording recording, FlightRecorderLink link, MethodHandles.Lookup lookup)
      throws ReflectiveOperationException {
    this.recording = recording;
    this.link = link;
    inner = lookup.unreflectVarHandle(Recording.class.getDeclaredField("internal")).get(recording);
    recorder = lookup.unreflectVarHandle(inner.getClass().getDeclaredField("recorder")).get(inner);
    rotate = lookup.unreflect(recorder.getClass().getDeclaredMethod("rotateDisk"));
    chunksOf = lookup.unreflect(inner.getClass().getDeclaredMethod("getChunks"));
    fileOf =
        lookup.unreflect(Class.forName(INSIDE + "RepositoryChunk").getDeclaredMethod("getFile"));
  }

  /** Ends the current chunk with a census, and judges no block. Does nothing after the stop. */
  public void endChunk() {
    synchronized (recorder) {
      if (recording.getState() == RecordingState.RUNNING) {
        link.updating = true;
        try {
          rotate.invoke(recorder);
        } catch (Throwable e) {
          throw UnsafeAccess.unchecked(e);
        } finally {
          link.updating = false;
        }
      }
    }
  }

  /** Oldest first. JFR may delete one at any time. */
  public List<Path> finished() {
    List<Path> files = new ArrayList<>();
    synchronized (recorder) {
      try {
        for (Object chunk : (List<?>) chunksOf.invoke(inner)) {
          files.add(Path.of(fileOf.invoke(chunk).toString()));
        }
      } catch (Throwable e) {
        throw UnsafeAccess.unchecked(e);
      }
    }
    return files;
  }

  /** JFR ends the JVM when its disk is full, so chunks that have been copied give way. */
  public void deleteIfDiskIsLow() {
    synchronized (recorder) {
      if (link.isDiskLow() && recording.getState() == RecordingState.RUNNING) {
        long most = recording.getMaxSize();
        recording.setMaxSize(1);
        recording.setMaxSize(most);
      }
    }
  }

  /** Whether no chunk can end, or no beat come, until the calling thread goes on. */
  public boolean isHeldUpByThisThread() {
    return Thread.holdsLock(recorder) || link.isPeriodicThread();
  }

  /** Runs the step when the recording has stopped, before JFR deletes its chunks. */
  public void whenStopped(Runnable step) {
    FlightRecorder.addListener(
        new FlightRecorderListener() {
          @Override
          public void recordingStateChanged(Recording changed) {
            if (changed == recording && changed.getState() == RecordingState.STOPPED) {
              step.run();
            }
          }
        });
  }

  /** Judges the live blocks and stops the recording, unless it has stopped. */
  public void stop() {
    if (recording.getState() == RecordingState.RUNNING) {
      recording.stop();
    }
  }
}
