package dev.memwake.agent.source.malloc;

import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.format.SourceNames;
import dev.memwake.internal.MallocMode;
import dev.memwake.internal.jfr.FlightRecorderLink;
import dev.memwake.internal.jfr.ResidentSampler;
import org.jspecify.annotations.Nullable;

/**
 * {@code malloc} in any native library and in the JVM. It decides when to track: throughout a
 * recording, or while the process grows. Until then nothing is loaded and no thread runs.
 */
public final class MallocSource implements Source, ResidentSampler.MallocWatch {
  private final RiseDetector rise = new RiseDetector();
  private @Nullable SourceContext context;
  private volatile @Nullable Schedule schedule;
  private volatile MallocMode mode = MallocMode.OFF;
  private volatile boolean recording;
  private volatile boolean rising;

  @Override
  public String name() {
    return SourceNames.MALLOC;
  }

  @Override
  public void install(SourceContext context) {
    FlightRecorderLink link = context.recorder().link().orElse(null);
    if (link != null) {
      this.context = context;
      link.watchRecordings(this::noteRecording);
      setMode(context.recorder().settings().malloc());
    }
  }

  /** An attach chooses it anew. */
  public void setMode(MallocMode chosen) {
    if (chosen != mode) {
      mode = chosen;
      forgetRise();
      update();
    }
  }

  @Override
  public boolean isAutomatic() {
    return mode == MallocMode.AUTO;
  }

  @Override
  public boolean isTracking() {
    Schedule known = schedule;
    return known != null && known.isTracking();
  }

  @Override
  public void noteUnexplained(long bytes, long free) {
    if (isAutomatic() && recording && changesTheTrend(bytes, free)) {
      Schedule known = schedule();
      if (known != null) {
        // The caller is JFR's periodic thread, which must not wait for a library to load.
        known.updateLater();
      }
    }
  }

  private synchronized boolean changesTheTrend(long level, long free) {
    boolean before = rising;
    rising = rise.add(level, free);
    return rising != before;
  }

  private synchronized void forgetRise() {
    rise.reset();
    rising = false;
  }

  private void noteRecording(boolean any) {
    recording = any;
    if (!any) {
      forgetRise();
    }
    update();
  }

  private void update() {
    Schedule known = mode == MallocMode.ON ? schedule() : schedule;
    if (known != null) {
      known.update();
    }
  }

  private synchronized @Nullable Schedule schedule() {
    if (schedule == null && context != null) {
      schedule = new Schedule(context, () -> mode, () -> recording && isWanted());
    }
    return schedule;
  }

  private boolean isWanted() {
    return mode == MallocMode.ON || (isAutomatic() && rising);
  }
}
