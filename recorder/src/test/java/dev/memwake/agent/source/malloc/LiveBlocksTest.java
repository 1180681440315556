package dev.memwake.agent.source.malloc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.format.MallocFrames;
import dev.memwake.format.Packages;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.stack.Stacks;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Frees that the profiler misses never make a certain leak. */
class LiveBlocksTest {
  private final Ledger ledger = new Ledger(new Stacks(100, Packages.NONE));
  private final LiveBlocks blocks = new LiveBlocks(ledger, 0);
  private final MallocEvents.Caller main = new MallocEvents.Caller("main");
  private final MallocStack stack = stack();

  @Test
  void memoryThatIsHandedOutAgainEndsTheBlocksInIt() {
    replay(Pause.Reason.ROUTINE, 100, malloc(1, 1000), malloc(2, 1016), malloc(3, 1032));
    replay(Pause.Reason.ROUTINE, 200, new MallocEvents.MallocEvent(150, 1008, 24, main, null));

    assertThat(
            ledger.origins().liveEntries(origin -> true).stream()
                .sorted(Comparator.comparingLong(Entry::address)))
        .map(Entry::address)
        .containsExactly(1032L);
    assertThat(ledger.liveEntries()).isEqualTo(1);
  }

  @Test
  void onlyABlockAsYoungAsThoseThatAreFreedMayHaveBeenFreedInAPause() {
    replay(
        Pause.Reason.ROUTINE,
        100,
        malloc(1, 1000),
        malloc(2, 2000),
        free(7, 2000),
        malloc(97, 3000));

    assertThat(
            ledger.origins().liveEntries(origin -> true).stream()
                .sorted(Comparator.comparingLong(Entry::address)))
        .map(Entry::mayBeReleasedUnseen)
        .containsExactly(false, true);
  }

  @Test
  void aStackThatWentQuietInABusyPauseIsInDoubtUntilItGoesOn() {
    replay(Pause.Reason.FULL, 100, malloc(1, 1000));
    assertThat(
            ledger.origins().liveEntries(origin -> true).stream()
                .sorted(Comparator.comparingLong(Entry::address)))
        .map(Entry::mayBeReleasedUnseen)
        .containsExactly(true);

    replay(Pause.Reason.EXIT, 200, malloc(150, 2000));
    assertThat(
            ledger.origins().liveEntries(origin -> true).stream()
                .sorted(Comparator.comparingLong(Entry::address)))
        .map(Entry::mayBeReleasedUnseen)
        .containsExactly(false, false);
  }

  private void replay(Pause.Reason reason, long end, MallocEvents.MallocEvent... steps) {
    blocks.replay(List.of(steps), new Pause(end, reason));
  }

  private MallocEvents.MallocEvent malloc(long time, long address) {
    return new MallocEvents.MallocEvent(time, address, 16, main, stack);
  }

  private MallocEvents.MallocEvent free(long time, long address) {
    return new MallocEvents.MallocEvent(time, address, 0, main, null);
  }

  private MallocStack stack() {
    MallocFrames frames = new MallocFrames();
    frames.addC("open", "libdb.so");
    frames.addJava("db.Native", "open", true, 0);
    frames.addJava("app.Main", "main", false, 3);
    return new MallocStacks(ledger.stacks()).of(frames).orElseThrow();
  }
}
