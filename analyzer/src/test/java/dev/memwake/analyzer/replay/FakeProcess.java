package dev.memwake.analyzer.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Resident;
import dev.memwake.analyzer.model.Verdict;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.analyzer.model.event.Event.MallocTracking;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntConsumer;

/** Twenty seconds of a process whose parts each test moves. Sizes are in MiB. */
abstract class FakeProcess {
  static final long MIB = 1 << 20;

  final FakeLedger ledger = new FakeLedger();
  final int origin = ledger.origin("a.B.load");
  long heap = 100;
  long metaspace = 30;
  long stacks = 2;
  long files = 40;
  long overhead = 10;
  long free = 5;
  long untouched = 20;

  /** Tracked or not, beside the free space and the overhead. */
  long inUse = 300;

  /** The part of that which is not malloc's. */
  long mapped = 20;

  long trackedUntouched;
  boolean knowsPages = true;
  double secondsPerTick = 0.5;
  boolean heapKnown = true;
  boolean freeKnown = true;
  MallocTracking malloc = MallocTracking.OFF;
  Map<String, Long> categories = Map.of();

  void allocate(int site, long mebibytes) {
    ledger.allocate(site, mebibytes * MIB);
    inUse += mebibytes;
  }

  static void assertOneGap(Analysis analysis, String... words) {
    assertThat(analysis.gaps()).hasSize(1).allMatch(Gap::couldHideFinding);
    assertThat(analysis.gaps().get(0).message()).contains(words);
  }

  void assertClean(IntConsumer change) {
    assertThat(record(change).verdict()).isEqualTo(Verdict.CLEAN);
  }

  Analysis record(IntConsumer change) {
    for (int tick = 0; tick < 40; tick++) {
      ledger.at(secondsPerTick * (tick + 1));
      change.accept(tick);
      ledger.events.add(
          new Event.ResidentParts(
              ledger.now(),
              (heap + metaspace + stacks + files + overhead + free + inUse) * MIB,
              heapKnown ? heap * MIB : Amount.UNKNOWN,
              metaspace * MIB,
              stacks * MIB,
              files * MIB,
              untouched * MIB,
              knowsPages ? trackedUntouched * MIB : Amount.UNKNOWN,
              freeKnown ? free * MIB : Amount.UNKNOWN,
              freeKnown
                  ? (overhead + free + inUse + trackedUntouched - mapped) * MIB
                  : Amount.UNKNOWN,
              overhead * MIB,
              MIB,
              64 * MIB,
              malloc,
              categories));
    }
    return ledger.dump();
  }

  static Resident resident(Analysis analysis) {
    return Objects.requireNonNull(analysis.resident());
  }
}
