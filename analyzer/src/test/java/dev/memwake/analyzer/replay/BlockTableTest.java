package dev.memwake.analyzer.replay;

import static org.assertj.core.api.Assertions.assertThat;

import com.carrotsearch.hppc.BitMixer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class BlockTableTest {
  private final Origin origin = new Origin(0);

  @Property(tries = 20, seed = "1")
  void keepsWhatAMapKeeps(@ForAll long seed) {
    var random = new Random(seed);
    var own = new Origin(0);
    var table = new BlockTable(List.of(own));
    Map<Long, BlockTable.Entry> map = new HashMap<>();
    int ids = 2 << random.nextInt(12);
    for (int step = 0; step < 5000; step++) {
      long id = random.nextInt(ids) - 1;
      table.prefetch(id);
      if (random.nextBoolean()) {
        var entry = new BlockTable.Entry(id, step, random.nextLong(), random.nextLong(), 2, own);
        assertThat(table.put(entry)).isEqualTo(map.put(id, entry));
      } else {
        assertThat(table.remove(id)).isEqualTo(map.remove(id));
      }
    }

    assertThat(table.all()).hasSize(map.size());
    assertThat(new HashSet<>(table.all())).isEqualTo(new HashSet<>(map.values()));
    assertThat(own.listed).isEqualTo(2.0 * map.size());
  }

  @Example
  void tellsApartIdsOfOneHash() {
    Map<Integer, Long> byHash = new HashMap<>();
    long id = 0;
    Long twin = null;
    while (twin == null) {
      id++;
      twin = byHash.put((int) BitMixer.mix64(id), id);
    }
    var table = new BlockTable(List.of(origin));

    assertThat(table.put(block(id))).isNull();
    assertThat(table.put(block(twin))).isNull();
    assertThat(table.remove(id)).isEqualTo(block(id));
    assertThat(table.remove(twin)).isEqualTo(block(twin));
  }

  private BlockTable.Entry block(long id) {
    return new BlockTable.Entry(id, 0, 0, 8, 1, origin);
  }
}
