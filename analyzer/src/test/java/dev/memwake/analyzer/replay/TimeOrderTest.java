package dev.memwake.analyzer.replay;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class TimeOrderTest {
  @Property(tries = 20, seed = "1")
  void givesWhatAStableSortGives(@ForAll long seed) {
    var random = new Random(seed);
    var order = new TimeOrder(2);
    for (int chunk = 0; chunk < 2; chunk++) {
      int stretch = 1 + random.nextInt(1 << random.nextInt(12));
      List<long[]> rows = new ArrayList<>();
      long time = 0;
      for (int i = random.nextInt(60_000); i > 0; i--) {
        time = random.nextInt(stretch) == 0 ? random.nextInt(5000) - 100 : time + random.nextInt(3);
        rows.add(new long[] {time, random.nextLong() >> random.nextInt(Long.SIZE)});
      }
      rows.forEach(order::add);
      List<long[]> drained = new ArrayList<>();
      order.drain(row -> {}, row -> drained.add(row.clone()));

      rows.sort(Comparator.comparingLong(row -> row[0]));
      assertThat(Arrays.deepEquals(drained.toArray(), rows.toArray())).isTrue();
    }
  }
}
