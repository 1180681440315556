package dev.memwake.analyzer.model;

/**
 * The operating system's count of the process's memory, beside what explains it.
 *
 * @param first the first sample, with what was known at that time
 * @param last the last sample
 */
public record Resident(Sample first, Sample last) {
  /**
   * The sizes at one moment.
   *
   * @param tracked the live bytes of every source
   * @param heap what the Java heap has committed, or zero if no collection has said
   */
  public record Sample(long resident, long tracked, long heap) {
    public Sample plus(Sample other) {
      return new Sample(resident + other.resident, tracked + other.tracked, heap + other.heap);
    }
  }
}
