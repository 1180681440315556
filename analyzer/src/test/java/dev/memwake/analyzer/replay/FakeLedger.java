package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.analyzer.model.event.BlockEvent;
import dev.memwake.analyzer.model.event.ChunkSpan;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.format.Cause;
import dev.memwake.format.Floors;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import dev.memwake.format.Labelled;
import dev.memwake.format.Packages;
import dev.memwake.format.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes the events that a ledger would, with a clock that the test moves. */
final class FakeLedger {
  static final long SECOND = 1_000_000_000;

  private static final long RUN = 7;
  private static final long EPOCH = 1_700_000_000 * SECOND;

  private record Ruling(State state, HeldBy heldBy) {}

  record Block(long id, int origin, long size, float weight) {}

  private final Replay replay;
  private final List<Event.OriginInfo> origins = new ArrayList<>();
  private final Set<Block> live = new LinkedHashSet<>();

  /** The events of the open chunk, which a test may drop or reorder. */
  final List<BlockEvent> steps = new ArrayList<>();

  final List<Event> events = new ArrayList<>();

  /** The source of the origins that are made from now on. */
  String source = "unsafe";

  String newestFrame = "sun.misc.Unsafe.allocateMemory(Unsafe.java:1)";

  /** What the next censuses give every row. */
  String reason;

  /** Set it to make the next censuses those of a file that is kept up to date. */
  Event.Interim interim;

  private final Map<Integer, Ruling> verdicts = new HashMap<>();
  final Map<Integer, String> likelySites = new HashMap<>();
  private long now = EPOCH;
  private long chunkStart;
  private long census = 1;
  private long written;
  private long lastId;
  private Event.Totals totals = Event.Totals.NONE;

  FakeLedger() {
    this(-1);
  }

  /** One of which only the part after so many seconds is judged. */
  FakeLedger(double since) {
    replay = new Replay(Packages.NONE, since < 0 ? 0 : EPOCH + (long) (since * SECOND));
    openChunk();
  }

  int origin(String site) {
    return origin(site, State.LIVE, false);
  }

  int origin(String site, State state, boolean collected) {
    return origin(site, state, collected, false);
  }

  int origin(String site, State state, boolean collected, boolean sampled) {
    String stack = newestFrame + "\n" + site + "(A.java:1)";
    origins.add(
        new Event.OriginInfo(
            RUN,
            origins.size(),
            site,
            source,
            null,
            state,
            collected,
            sampled,
            false,
            null,
            "main",
            stack));
    return origins.size() - 1;
  }

  void at(double seconds) {
    now = EPOCH + (long) (seconds * SECOND);
  }

  long now() {
    return now;
  }

  Block allocate(int origin, long size) {
    return allocate(origin, size, 1);
  }

  Block allocate(int origin, long size, float weight) {
    var block = new Block(++lastId, origin, size, weight);
    live.add(block);
    step(BlockEvent.Type.ALLOCATE, block);
    return block;
  }

  void free(Block block) {
    live.remove(block);
    step(BlockEvent.Type.FREE, block);
  }

  Block reclassify(Block block, int origin) {
    var moved = new Block(block.id(), origin, block.size(), block.weight());
    live.remove(block);
    live.add(moved);
    step(BlockEvent.Type.RECLASSIFY, moved).previousOrigin = block.origin();
    return moved;
  }

  void collect(boolean wholeHeap, int threshold) {
    events.add(new Event.Collected(now, now, now, wholeHeap));
    events.add(new Event.Tenuring(now, threshold));
  }

  void fault(int id, Kind kind, String cause, String site, String detectedSite, long blocks) {
    fault(0, id, kind, cause, site, detectedSite, blocks);
  }

  /** As a row of the census with this number. */
  void fault(
      long ofCensus,
      int id,
      Kind kind,
      String cause,
      String site,
      String detectedSite,
      long blocks) {
    var allocated = new Trace("main", Stack.parse(site + "(A.java:" + id + ")", site));
    var variant =
        new Variant(
            Labelled.find(Cause.values(), cause).orElseThrow(),
            new Amount(blocks, 10 * blocks),
            blocks,
            null,
            allocated,
            Trace.NONE,
            Trace.NONE,
            Trace.NONE,
            null,
            Example.NONE);
    events.add(
        new Event.Fault(RUN, ofCensus, id, kind, "unsafe", site, detectedSite, false, variant));
  }

  List<Block> live() {
    return List.copyOf(live);
  }

  /** Gives an origin's blocks this verdict in the censuses from now on. */
  void judge(int origin, State state, HeldBy heldBy) {
    verdicts.put(origin, new Ruling(state, heldBy));
  }

  /** Says how a site of sized blocks has moved since the start. */
  void history(String site, Floors floors) {
    events.add(
        new Event.History(RUN, site, source, false, true, EPOCH, now, Floors.parse(floors.text())));
  }

  /** Makes the origin a hot one. */
  void sample(int origin, Amount liveNow, Amount allocated) {
    events.add(new Event.HotSite(RUN, now, origin, liveNow, allocated));
  }

  /** Has the next census say that the peak is now. */
  void peak(Map<Integer, Amount> byOrigin) {
    byOrigin.forEach(
        (origin, amount) -> events.add(new Event.PeakRow(RUN, census, origin, amount)));
    totals = new Event.Totals(Amount.NONE, now, byOrigin.size());
  }

  void takeCensus() {
    takeCensus(false, false);
  }

  void beginShutdown() {
    takeCensus(true, false);
  }

  /** Ends the recording as an orderly exit does. */
  Analysis exit() {
    takeCensus(false, true);
    endChunk();
    return analysis();
  }

  private void takeCensus(boolean beforeShutdown, boolean exiting) {
    Map<Integer, List<Block>> rows = live.stream().collect(Collectors.groupingBy(Block::origin));
    rows.forEach((origin, blocks) -> events.add(row(origins.get(origin), amount(blocks))));
    boolean judged = !beforeShutdown && (exiting || (interim == null && !verdicts.isEmpty()));
    events.add(
        new Event.CensusEnd(
            RUN,
            census++,
            exiting,
            beforeShutdown,
            judged,
            now,
            now,
            rows.size(),
            0,
            0,
            written,
            interim,
            totals));
    totals = Event.Totals.NONE;
  }

  private Event row(Event.OriginInfo born, Amount amount) {
    Ruling ruling = verdicts.getOrDefault(born.origin(), new Ruling(born.state(), null));
    var judged =
        new Event.OriginInfo(
            RUN,
            born.origin(),
            born.site(),
            born.source(),
            null,
            ruling.state(),
            born.collected(),
            born.estimated(),
            born.hot(),
            null,
            born.thread(),
            born.stack());
    return new Event.LiveRow(
        RUN,
        census,
        judged,
        amount,
        reason,
        ruling.heldBy(),
        Trace.NONE,
        likelySites.get(born.origin()),
        null);
  }

  void endChunk() {
    origins.forEach(replay::accept);
    events.forEach(replay::accept);
    steps.forEach(replay::block);
    replay.endChunk(new ChunkSpan("a.jfr", chunkStart, now, true));
    openChunk();
  }

  /** Starts a new chunk, and so loses the open one. */
  void openChunk() {
    steps.clear();
    events.clear();
    chunkStart = now;
    events.add(new Event.RunMark(RUN, true, census - 1, written, lastId));
  }

  /** Ends the recording as a dump does. */
  Analysis dump() {
    takeCensus();
    endChunk();
    return analysis();
  }

  Analysis analysis() {
    return replay.finish(true);
  }

  private static Amount amount(List<Block> blocks) {
    double bytes =
        blocks.stream().mapToDouble(block -> block.size() * (double) block.weight()).sum();
    return new Amount(
        Math.round(blocks.stream().mapToDouble(Block::weight).sum()),
        bytes < 0 ? Amount.UNKNOWN : Math.round(bytes));
  }

  private BlockEvent step(BlockEvent.Type type, Block block) {
    var step = new BlockEvent();
    step.type = type;
    step.time = now;
    step.run = RUN;
    step.block = block.id();
    step.origin = block.origin();
    step.census = census;
    step.size = block.size();
    step.weight = block.weight();
    steps.add(step);
    written++;
    return step;
  }
}
