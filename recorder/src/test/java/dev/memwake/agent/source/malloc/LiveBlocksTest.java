package dev.memwake.agent.source.malloc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.memwake.format.Packages;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.Stacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The profiler's files become the ledger's blocks, within a budget, and invent no leak. */
class LiveBlocksTest {
  private static final long SECOND = 1_000_000_000L;

  private final Ledger ledger = new Ledger(new Stacks(100_000, Packages.NONE));
  private final LiveBlocks blocks = new LiveBlocks(ledger);
  private ChunkState.Reader allocator = (address, size) -> ChunkState.UNKNOWN;
  private MadeUpFile file = new MadeUpFile();
  private long interval;
  private boolean automatic;

  @TempDir Path folder;

  @Test
  void eventsAreAppliedInTheOrderOfTimeAndABlockHasItsWholeStack() throws IOException {
    int stack = file.stack(0, 3);
    file.free(2, 1000).malloc(5, 2000, 16, stack);
    file.malloc(1, 1000, 16, stack).malloc(3, 2000, 32, stack).free(4, 2000);
    replay(100, false);

    assertThat(live()).map(Entry::size).containsExactly(16L);
    assertThat(live().get(0).allocated().thread()).isEqualTo("main");
    assertThat(live().get(0).origin().stack().frames())
        .map(Stack::format)
        .containsExactly(
            "function0(libdb.so)", "db.Native.open(Native Method)", "app.Main.main(Main.java:3)");
  }

  @Test
  void aFileOfVeryManyRunsIsStillReadWhole() throws IOException {
    int stack = file.stack(0, 3);
    for (long time = 100_000; time > 0; time -= 2) {
      file.malloc(time, 16 * time, 16, stack).free(time + 1, 16 * time);
    }
    file.malloc(0, 8, 16, stack);
    replay(SECOND, false);

    assertThat(live()).map(Entry::address).containsExactly(8L);
  }

  @Test
  void anAddressThatIsHandedOutAgainEndsItsBlock() throws IOException {
    file.malloc(1, 1000, 16, file.stack(0, 3));
    replay(100, false);
    file.malloc(150, 1000, 16, 99);
    replay(200, false);

    assertThat(ledger.liveEntries()).isZero();
  }

  @Test
  void aForkNeitherFreesNorRepeatsABlockNorSpoilsTheStacks() throws IOException {
    int stack = file.stack(0, 3);
    for (int copy = 0; copy < 2; copy++) {
      file.malloc(1, 1000, 16, stack).malloc(2, 2000, 16, stack).free(3, 2000);
    }
    file.free(4, 1000, MadeUpFile.FORKED_THREAD).withAForkWritingIntoThePools();
    replay(100, false);

    assertThat(live()).map(Entry::address).containsExactly(1000L);
    assertThat(live().get(0).origin().stack().site()).isEqualTo("app.Main.main");
  }

  @Test
  void aFileThatWasCutShortIsRefused() throws IOException {
    Path path = file.malloc(1, 1000, 16, file.stack(0, 3)).writeTo(folder.resolve("a.jfr"));
    byte[] whole = Files.readAllBytes(path);
    for (int length = 0; length < whole.length - 20; length++) {
      Files.write(path, Arrays.copyOf(whole, length));
      assertThatIOException().isThrownBy(() -> new ProfilerFile(path, () -> {}).close());
    }
  }

  @Test
  void theAllocatorsWordSettlesWhetherAFreeWasMissed() throws IOException {
    var states =
        Map.of(1000L, ChunkState.IN_USE, 2000L, ChunkState.FREE, 3000L, ChunkState.PERHAPS_FREE);
    allocator = (address, size) -> states.getOrDefault(address, ChunkState.UNKNOWN);
    int stack = file.stack(0, 3);
    file.malloc(1, 1000, 16, stack).malloc(2, 2000, 16, stack).malloc(3, 3000, 16, stack);
    replay(100, true);

    assertThat(live()).map(Entry::address).containsExactly(1000L, 3000L);
    assertThat(live()).map(Entry::mayBeReleasedUnseen).containsExactly(false, true);
  }

  @Test
  void withoutItABlockIsInDoubtIfItsSiteNeverFreedOrFreesAtItsAge() throws IOException {
    int freeing = file.stack(0, 3);
    file.malloc(1, 1000, 16, freeing).malloc(2, 9000, 16, freeing).free(7, 9000);
    file.malloc(8, 2000, 16, file.stack(1, 4)).malloc(97, 3000, 16, freeing);
    replay(100, false);

    assertThat(live()).map(Entry::mayBeReleasedUnseen).containsExactly(false, true, true);
  }

  @Test
  void soIsOneWhoseSiteWentQuietInABusyPauseUntilThatGoesOn() throws IOException {
    int stack = file.stack(0, 3);
    file.malloc(1, 1000, 16, stack).malloc(2, 9000, 16, stack).free(3, 9000);
    replay(100, true);
    assertThat(live()).map(Entry::mayBeReleasedUnseen).containsExactly(true);

    file.malloc(150, 2000, 16, file.stack(0, 3));
    replay(200, false);
    assertThat(live()).map(Entry::mayBeReleasedUnseen).containsExactly(false, false);
  }

  @Test
  void aCrowdedSiteIsSampledWithTrueWeightsAndASmallOneStaysExact() throws IOException {
    int crowded = file.stack(0, 3);
    int small = file.stack(1, 4);
    for (long i = 1; i <= 300_000; i++) {
      file.malloc(i, 16 * i, i % 10_000 == 0 ? 7 : 100, i % 10_000 == 0 ? small : crowded);
    }
    replay(SECOND, false);

    assertThat(live()).hasSizeLessThan(BlockBudget.BLOCKS);
    assertThat(totalWeight()).isCloseTo(300_000, withinPercentage(10));
    assertThat(live())
        .filteredOn(entry -> entry.size() == 7)
        .hasSize(30)
        .noneMatch(entry -> entry.origin().isEstimated());
    assertThat(ledger.gaps().all()).map(Gap::code).containsExactly("malloc-thinned");
  }

  @Test
  void veryManyStacksAreBoundedTooAndKeepTheirSites() throws IOException {
    for (int i = 1; i <= 60_000; i++) {
      file.malloc(i, 16L * i, 100, file.stack(i % 5000, 1 + i / 5000));
    }
    replay(SECOND, false);

    assertThat(live())
        .hasSizeLessThanOrEqualTo(BlockBudget.BLOCKS)
        .allMatch(entry -> entry.origin().stack().site().equals("app.Main.main"));
    assertThat(totalWeight()).isCloseTo(60_000, withinPercentage(10));
  }

  @Test
  void eachFileHasTheWeightsOfItsOwnInterval() throws IOException {
    file.malloc(1, 1000, 100, file.stack(0, 3));
    replay(100, false);
    interval = 4000;
    int stack = file.stack(0, 3);
    file.malloc(150, 2000, 100, stack).malloc(160, 3000, 9000, stack);
    replay(200, false);

    assertThat(live()).map(Entry::weight).containsExactly(1f, 40f, 1f);
  }

  @Test
  void onlyBlocksThatLastReachTheLedgerHoweverManyThoseAre() throws IOException {
    int stack = file.stack(0, 3);
    for (long i = 0; i < 12_000; i++) {
      long time = i * SECOND / 1000;
      file.free(time, 16 * (i % 200)).malloc(time + 1, 16 * (i % 200), 16, stack);
      file.malloc(time + 2, 1 << 20, 16, stack).free(time + 3, 1 << 20);
    }
    replay(12 * SECOND, false);

    assertThat(ledger.lastId()).isEqualTo(12_000);
    assertThat(ledger.liveEntries()).isEqualTo(200);
  }

  @Test
  void blocksThatNobodyAskedToTrackCanNeverBeCalledLost() throws IOException {
    automatic = true;
    file.malloc(1, 1000, 16, file.stack(0, 3));
    replay(100, false);

    assertThat(live()).hasSize(1).noneMatch(block -> block.origin().needsRelease());
  }

  private void replay(long end, boolean busy) throws IOException {
    try (var read = new ProfilerFile(file.writeTo(folder.resolve("a.jfr")), () -> {})) {
      blocks.replay(
          read,
          new LiveBlocks.Session(interval, MadeUpFile.START + end, busy, automatic),
          allocator);
    }
    file = new MadeUpFile();
  }

  private List<Entry> live() {
    return ledger.origins().liveEntries(origin -> true).stream()
        .sorted(Comparator.comparingLong(Entry::address))
        .toList();
  }

  private double totalWeight() {
    return live().stream().mapToDouble(Entry::weight).sum();
  }
}
