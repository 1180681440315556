package dev.memwake.agent.source.malloc;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SamplingIntervalTest {
  private static final long SECOND = 1_000_000_000L;

  @Test
  void itGrowsCoarserUpToALimitAndReturnsOnceFilesNoLongerFill() {
    SamplingInterval interval = new SamplingInterval(0);
    interval.coarsen(0);
    assertThat(interval.bytes()).isEqualTo(4097);

    for (int i = 0; i < 10; i++) {
      interval.coarsen(0);
    }
    interval.noteFile(true, 60 * SECOND);
    interval.noteFile(false, 61 * SECOND);
    assertThat(interval.bytes()).isEqualTo((2 << 20) + 1);

    interval.noteFile(false, 90 * SECOND);
    assertThat(interval.bytes()).isZero();
  }
}
