package dev.memwake.internal.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.internal.heap.DirectBuffers;
import dev.memwake.internal.heap.UnsafeMemory;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NativeReaderTest {
  @Test
  void itGivesTheWordAtEveryFourthAddressAcrossItsChunks() throws IOException {
    int ints = 50_000;
    long address = UnsafeMemory.allocate(4L * ints);
    var view = DirectBuffers.view(address, 4 * ints).order(ByteOrder.LITTLE_ENDIAN);
    IntStream.range(0, ints).forEach(view::putInt);
    List<Integer> seen = new ArrayList<>();

    try (NativeReader reader = new NativeReader()) {
      reader.forEachWord(address, address + 4L * ints, word -> seen.add((int) word));
    }

    UnsafeMemory.free(address);
    assertThat(seen).isEqualTo(IntStream.range(0, ints - 1).boxed().toList());
  }

  @Test
  void whatIsNotMappedIsSkippedAndAnInterruptIsKept() throws IOException {
    List<Long> seen = new ArrayList<>();
    Thread.currentThread().interrupt();

    try (NativeReader reader = new NativeReader()) {
      reader.forEachWord(8, 20_000, seen::add);
      assertThat(reader.wordAt(4096)).isEmpty();
    }

    assertThat(Thread.interrupted()).isTrue();
    assertThat(seen).isEmpty();
  }
}
