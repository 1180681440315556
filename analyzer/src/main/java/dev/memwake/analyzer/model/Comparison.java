package dev.memwake.analyzer.model;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a recording differs from its baseline.
 *
 * @param findings those of either recording, in the order of {@link Change}
 * @param sites those whose live blocks differ, the largest difference first
 */
public record Comparison(List<FindingChange> findings, List<SiteChange> sites) {
  /** What became of a finding. */
  public enum Change {
    NEW,
    LARGER,
    SAME,
    SMALLER,
    GONE;

    public boolean fails() {
      return this == NEW || this == LARGER;
    }

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * One finding in the two recordings.
   *
   * @param finding as it is now, or as it was if it is gone
   * @param before as it was, if both recordings have it
   */
  public record FindingChange(Change change, Finding finding, @Nullable Finding before) {
    /** As the baseline has it, if it does. */
    public @Nullable Finding was() {
      return change == Change.GONE ? finding : before;
    }

    /** As this recording has it, if it does. */
    public @Nullable Finding is() {
      return change == Change.GONE ? null : finding;
    }
  }

  /** The live blocks of one site, in any state, at the end of each recording. */
  public record SiteChange(
      String site, String location, String source, boolean estimated, Amount before, Amount after) {
    public long moreBytes() {
      return after.knownBytes() - before.knownBytes();
    }

    public long moreBlocks() {
      return after.blocks() - before.blocks();
    }
  }
}
