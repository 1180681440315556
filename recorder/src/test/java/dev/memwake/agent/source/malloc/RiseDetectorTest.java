package dev.memwake.agent.source.malloc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Levels are in MiB, by the number of the sample. */
class RiseDetectorTest {
  private static final int NEVER = -1;

  private final RiseDetector detector = new RiseDetector();
  private IntToDoubleFunction free = sample -> -1;

  @ParameterizedTest
  @ValueSource(doubles = {4, 0.1, 0.0001})
  void aLeakOfAnyPaceIsSeenSoonAfterItIsLargeHoweverLateItBegins(double pace) {
    Random noise = new Random(1);
    int seen =
        firstWith(true, sample -> pace * Math.max(0, sample - 100_000) + 2 * noise.nextDouble());

    assertThat(pace * (seen - 100_000)).isBetween(24.0, 64.0);
  }

  @Test
  void warmUpJumpsAndTeethAreNoRise() {
    assertNoRise(sample -> 150 * -Math.expm1(-sample / 8.0));
    assertNoRise(sample -> 60 * -Math.expm1(-sample / 2000.0));
    assertNoRise(sample -> (sample > 3 ? 500 : 0) + (sample > 900 ? 500 : 0));
    assertNoRise(sample -> 40 * (sample % 5));
    assertNoRise(sample -> Math.min(sample, 30));
  }

  @Test
  void peaksThatRiseUnevenlyCountIfTheirMemoryIsFreedAndTakenAgain() {
    IntToDoubleFunction steps = sample -> sample < 2 ? 0 : (sample < 20 ? 60 : 80);
    assertNoRise(steps);

    free = sample -> 20 * (sample % 3);
    detector.reset();

    assertThat(firstWith(true, steps)).isEqualTo(20);
  }

  @Test
  void aRiseEndsOnceItHasPausedForAsLongAsItLastedAndMayBeginAgain() {
    int began = firstWith(true, sample -> sample);

    assertThat(firstWith(false, sample -> began + Math.min(sample, 500))).isBetween(1000, 1100);
    assertThat(firstWith(true, sample -> 1000 + sample)).isBetween(32, 64);
  }

  private void assertNoRise(IntToDoubleFunction level) {
    detector.reset();
    assertThat(firstWith(true, level)).isEqualTo(NEVER);
  }

  private int firstWith(boolean rising, IntToDoubleFunction level) {
    for (int sample = 0; sample < 1_000_000; sample++) {
      if (detector.add(bytes(level, sample), bytes(free, sample)) == rising) {
        return sample;
      }
    }
    return NEVER;
  }

  private static long bytes(IntToDoubleFunction mebibytes, int sample) {
    return Math.round(mebibytes.applyAsDouble(sample) * (1 << 20));
  }
}
