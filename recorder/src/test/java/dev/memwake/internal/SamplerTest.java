package dev.memwake.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.memwake.internal.ledger.Entry;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SamplerTest {
  private static final long INTERVAL = 512 * 1024;

  private final SplittableRandom random = new SplittableRandom(1);
  private final Sampler sampler = new Sampler(INTERVAL, random::nextDouble);

  /** Each case has some 10,000 picks or more, so its standard error is about 1%. */
  @ParameterizedTest
  @CsvSource({"256, 20000000", "65536, 200000", "524288, 50000", "8388608, 10000"})
  void oneSizeIsEstimatedWithoutBias(long size, int blocks) {
    double estimate = 0;
    for (int i = 0; i < blocks; i++) {
      estimate += sampler.weigh(size);
    }
    assertThat(estimate).isCloseTo(blocks, withinPercentage(3));
  }

  /** The cycle is exactly one interval long, which would blind a sampler with fixed gaps. */
  @Test
  void eachSizeInARepeatingMixIsEstimatedWithoutBias() {
    long[] sizes = {1024, 64 * 1024, INTERVAL - 65 * 1024};
    double[] estimates = new double[sizes.length];
    int cycles = 5_000_000;
    for (int i = 0; i < cycles * sizes.length; i++) {
      estimates[i % sizes.length] += sampler.weigh(sizes[i % sizes.length]);
    }
    for (double estimate : estimates) {
      assertThat(estimate).isCloseTo(cycles, withinPercentage(3));
    }
  }

  @Test
  void threadsThatAllocateOnceAreEstimatedWithoutBias() {
    double estimate = 0;
    for (int thread = 0; thread < 1_000_000; thread++) {
      estimate += new Sampler(INTERVAL, random::nextDouble).weigh(8192);
    }
    assertThat(estimate).isCloseTo(1_000_000, withinPercentage(3));
  }

  @Test
  void anObjectThatEachOfItsConstructorsOffersIsCountedOnce() {
    double estimate = 0;
    for (int i = 0; i < 2_000_000; i++) {
      Object handle = new Object();
      float weight = 0;
      for (int constructor = 0; constructor < 3 && weight == 0; constructor++) {
        weight = sampler.weigh(handle, Entry.UNKNOWN_SIZE);
      }
      estimate += weight;
    }
    // Identity hashes cannot be seeded. The standard error is 0.6%.
    assertThat(estimate).isCloseTo(2_000_000, withinPercentage(5));
  }

  @Test
  void handlesAreEstimatedByCount() {
    double estimate = 0;
    for (int i = 0; i < 1_000_000; i++) {
      estimate += sampler.weigh(Entry.UNKNOWN_SIZE);
    }
    assertThat(estimate).isCloseTo(1_000_000, withinPercentage(3));
  }
}
