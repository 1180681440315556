package dev.memwake.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class BlockIdsTest {
  @Property(seed = "1", tries = 200)
  void aListReadsAsItWasWritten(@ForAll Set<@LongRange(min = 1, max = 60) Long> ids) {
    long[] sorted = ids.stream().mapToLong(Long::longValue).sorted().toArray();
    LongStream.Builder read = LongStream.builder();

    BlockIds.read(BlockIds.write(sorted), Long.MAX_VALUE, read);

    assertThat(read.build().toArray()).isEqualTo(sorted);
  }

  @Test
  void aRegularListIsShortAndADamagedOneIsBounded() {
    List<Long> read = new ArrayList<>();
    BlockIds.read("1x" + Long.MAX_VALUE, 2, read::add);

    assertThat(BlockIds.write(LongStream.range(1, 1_000_000).map(i -> 3 * i).toArray()))
        .isEqualTo("3x999999");
    assertThat(read).containsExactly(1L, 2L);
  }
}
