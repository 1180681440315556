package dev.memwake.analyzer.model;

import dev.memwake.format.Labelled;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The operating system's count of one process's memory, beside what explains it.
 *
 * @param rose the parts that rose notably from the first sample to the last, the most first
 * @param fragmented whether malloc's free space is a large part, or kept rising
 * @param processes how many had samples. This is the one with an unexplained rise, or the largest.
 * @param runs the ids of this process's runs
 */
public record Resident(
    Sample first,
    Sample last,
    List<Part> rose,
    boolean fragmented,
    int processes,
    List<String> runs) {
  /** What resident memory is for. */
  public enum Part implements Labelled {
    HEAP("Java heap"),
    METASPACE_AND_CODE("metaspace and code"),
    THREAD_STACKS("thread stacks"),
    MAPPED_FILES("mapped files"),
    OVERHEAD("Memwake and JFR"),
    TRACKED("tracked blocks"),
    MALLOC_FREE("malloc's free space"),
    /** What C code and the JVM have mapped for themselves, apart from malloc. */
    ANONYMOUS_MAPPINGS("anonymous mappings"),
    /** What is left: above all the mallocs of C code and of the JVM itself. */
    UNTRACKED("untracked native memory");

    private final String title;

    Part(String title) {
      this.title = title;
    }

    public String title() {
      return title;
    }
  }

  /**
   * The sizes at one moment.
   *
   * @param trackedBytes the live bytes of every source, resident or not
   * @param heapBytes what the Java heap has committed, or {@link Amount#UNKNOWN}
   * @param parts {@link Amount#UNKNOWN} for those that were not measured. If {@link Part#UNTRACKED}
   *     is known, they add up to the whole.
   */
  public record Sample(
      long residentBytes, long trackedBytes, long heapBytes, Map<Part, Long> parts) {
    /** For a time at which the process did not run. */
    public static final Sample NONE = new Sample(0, 0, Amount.UNKNOWN, Map.of());

    public Sample {
      Map<Part, Long> all = new EnumMap<>(Part.class);
      for (Part part : Part.values()) {
        all.put(part, parts.getOrDefault(part, Amount.UNKNOWN));
      }
      parts = Collections.unmodifiableMap(all);
    }

    public boolean has(Part part) {
      return of(part) != Amount.UNKNOWN;
    }

    /** The part's bytes, or {@link Amount#UNKNOWN}. */
    public long of(Part part) {
      return parts.getOrDefault(part, Amount.UNKNOWN);
    }

    /** The part's bytes, with an unknown size as zero. */
    public long known(Part part) {
      return Math.max(0, of(part));
    }
  }
}
