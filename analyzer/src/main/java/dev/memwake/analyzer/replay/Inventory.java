package dev.memwake.analyzer.replay;

import com.carrotsearch.hppc.LongArrayList;
import dev.memwake.analyzer.model.Ages;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.BlockList;
import dev.memwake.analyzer.model.BlockOrigin;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.analyzer.model.Run;
import dev.memwake.format.HeldBy;
import dev.memwake.format.State;
import dev.memwake.format.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What is live when the runs end, by site and block by block. */
final class Inventory {
  private record Row(String site, String source, State state, @Nullable HeldBy heldBy) {
    static Row of(Origin origin) {
      return new Row(origin.site(), origin.description.source(), origin.state, origin.heldBy);
    }
  }

  // C code often takes over a few small blocks, and frees them unseen.
  private static final int FEW_BLOCKS = 16;
  private static final long LARGE_BYTES = 1 << 20;

  private final List<RunReplay> runs;

  Inventory(List<RunReplay> runs) {
    this.runs = runs;
    // If a census has fewer blocks than the table, a Free was lost. Nothing says which block it
    // ended, so none of that origin's blocks can be listed.
    for (RunReplay run : runs) {
      Set<Origin> doubtful =
          run.origins.stream().filter(origin -> surplus(origin) > 0).collect(Collectors.toSet());
      if (!doubtful.isEmpty()) {
        run.table.removeIf(entry -> doubtful.contains(entry.origin()));
      }
    }
  }

  List<LiveSite> liveSites() {
    Map<Row, List<Origin>> rows = new LinkedHashMap<>();
    Map<Row, LongArrayList> ages = new HashMap<>();
    Map<Origin, String> reasons = new HashMap<>();
    for (RunReplay run : runs) {
      for (Origin origin : run.origins) {
        if (origin.liveAmount().blocks() > 0) {
          rows.computeIfAbsent(Row.of(origin), unused -> new ArrayList<>()).add(origin);
          reasons.put(origin, Reasons.of(origin, run));
        }
      }
      List<LongArrayList> agesByOrigin =
          run.origins.stream()
              .map(origin -> ages.computeIfAbsent(Row.of(origin), unused -> new LongArrayList()))
              .toList();
      run.table.forEach(
          block -> agesByOrigin.get(block.origin().index).add(run.end - block.birth()));
    }
    return rows.entrySet().stream()
        .map(row -> liveSite(row.getKey(), row.getValue(), reasons, ages.get(row.getKey())))
        .sorted(
            Comparator.comparing(LiveSite::state)
                .thenComparing(LiveSite::amount, Amount.LARGEST_FIRST)
                .thenComparing(LiveSite::site))
        .toList();
  }

  /** The gap for blocks that are too many or too large to be left in doubt. */
  static Optional<Gap> possiblyLeaked(List<LiveSite> live, Set<String> sitesWithFindings) {
    Map<String, Amount> bySite =
        live.stream()
            .filter(
                row ->
                    row.state() == State.POSSIBLY_LEAKED && !sitesWithFindings.contains(row.site()))
            .collect(
                Collectors.toMap(LiveSite::site, LiveSite::amount, Amount::plus, TreeMap::new));
    boolean large = Amount.sum(bySite.values(), amount -> amount).knownBytes() >= LARGE_BYTES;
    return bySite.entrySet().stream()
        .filter(site -> large || site.getValue().blocks() > FEW_BLOCKS)
        .min(Map.Entry.comparingByValue(Amount.LARGEST_FIRST))
        .map(
            site ->
                Gap.hiding(
                    Gap.POSSIBLY_LEAKED,
                    site.getKey()
                        + " has "
                        + Units.count(site.getValue().blocks(), "block")
                        + " that may be leaked, but the proof is missing: its live row says why. Record"
                        + " again from the start, with no sampling and with stacks=all. If C code may"
                        + " free them, async-profiler's nativemem mode sees those frees."));
  }

  BlockList blockList() {
    boolean complete = true;
    List<BlockList.Block> blocks = new ArrayList<>();
    for (RunReplay run : runs) {
      complete &=
          !run.lostEvents()
              && run.ending() != Run.Ending.UNKNOWN
              && run.origins.stream().allMatch(origin -> surplus(origin) == 0);
      run.table.forEach(entry -> blocks.add(block(run, entry)));
    }
    blocks.sort(
        Comparator.comparing(BlockList.Block::age)
            .reversed()
            .thenComparingLong(BlockList.Block::id));
    return new BlockList(complete, List.copyOf(blocks));
  }

  /** The sign of the table's count less the true one. A census rounds the weights of samples. */
  private static int surplus(Origin origin) {
    double difference = origin.listed - origin.live.blocks;
    double rounding = origin.description.estimated() ? 1 + origin.listed / 1e6 : 0.5;
    return Math.abs(difference) < rounding ? 0 : (int) Math.signum(difference);
  }

  private static LiveSite liveSite(
      Row row, List<Origin> origins, Map<Origin, String> reasons, @Nullable LongArrayList ages) {
    Map<List<Object>, LiveSite.Share> shares = new LinkedHashMap<>();
    for (Origin origin : origins) {
      BlockOrigin about = origin.description;
      shares.merge(
          List.of(about.allocated().stack(), origin.handled.stack(), String.valueOf(about.type())),
          new LiveSite.Share(about.allocated(), origin.handled, about.type(), origin.liveAmount()),
          (a, b) ->
              new LiveSite.Share(
                  a.allocated(), a.handled(), a.type(), a.amount().plus(b.amount())));
    }
    Origin largest =
        Collections.min(origins, Comparator.comparing(Origin::liveAmount, Amount.LARGEST_FIRST));
    return new LiveSite(
        row.site(),
        row.source(),
        row.state(),
        Objects.requireNonNull(reasons.get(largest)),
        row.heldBy(),
        origins.stream().anyMatch(origin -> origin.description.estimated()),
        shares.values().stream()
            .sorted(Comparator.comparing(LiveSite.Share::amount, Amount.LARGEST_FIRST))
            .toList(),
        ages == null ? null : Ages.of(ages.toArray()));
  }

  private static BlockList.Block block(RunReplay run, BlockTable.Entry entry) {
    BlockOrigin about = entry.origin().description;
    return new BlockList.Block(
        run.id,
        entry.id(),
        entry.address(),
        entry.size(),
        entry.weight(),
        Duration.ofNanos(run.end - entry.birth()),
        entry.origin().site(),
        about.source(),
        entry.origin().state,
        about.test(),
        about.allocated().stack());
  }
}
