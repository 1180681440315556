package dev.memwake.internal.jfr;

import dev.memwake.event.CensusEvent;
import dev.memwake.event.FindingEvent;
import dev.memwake.event.HistoryEvent;
import dev.memwake.event.LiveSiteEvent;
import dev.memwake.event.MemwakeEvent;
import dev.memwake.event.PeakSiteEvent;
import dev.memwake.event.RunEvent;
import dev.memwake.format.BlockIds;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Finding;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.LikelySites;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Origins;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.process.MemoryLimit;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.verdict.BoundedWait;
import dev.memwake.internal.verdict.Reason;
import dev.memwake.internal.verdict.Ruling;
import dev.memwake.internal.verdict.Verdicts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Opens and closes each chunk, so that any chunk alone tells what the ledger knew. */
final class CensusWriter {
  /** Of each row's list of blocks. A longer one is left out. */
  private static final int MOST_ID_CHARACTERS = 1 << 20;

  /** While chunks merely fill up, censuses take no more than this share of the recording. */
  private static final long NANOS_PER_ROW = TimeUnit.MICROSECONDS.toNanos(500);

  private static final int ROWS_ALWAYS_WRITTEN = 2000;

  private static final Duration TIME_TO_ROTATE = Duration.ofMillis(500);

  private final Ledger ledger;
  private final EventJournal journal;
  private final boolean agent;
  private final Verdicts verdicts;
  private final Supplier<@Nullable Outlook> outlooks;
  private final HotSiteWriter hotSites;

  /** From the census that closes a chunk to the start of the next, if there is one. */
  private volatile boolean betweenChunks;

  private long nextDue = System.nanoTime();

  CensusWriter(
      Ledger ledger,
      Verdicts verdicts,
      EventJournal journal,
      boolean agent,
      Supplier<@Nullable Outlook> outlooks) {
    this.verdicts = verdicts;
    this.outlooks = outlooks;
    this.ledger = ledger;
    this.journal = journal;
    this.agent = agent;
    this.hotSites = new HotSiteWriter(ledger.origins(), journal);
  }

  /** This must stay small: a large hook at the start of a chunk makes JFR rotate for ever. */
  void openChunk() {
    betweenChunks = false;
    journal.chunkBegan();
    RunEvent event = new RunEvent();
    event.run = journal.run();
    event.format = MemwakeEvent.FORMAT;
    event.agent = agent;
    event.pid = ProcessHandle.current().pid();
    event.packages = String.join(":", ledger.stacks().rules().ownCode().roots());
    event.census = ledger.origins().lastCensus();
    event.blockEvents = journal.blockEvents();
    event.blocksBefore = ledger.lastId();
    event.commit();
  }

  /** Under the lock of a census, so that one never comes between a survivor and its event. */
  synchronized void sampleHotSites() {
    hotSites.sample();
  }

  /**
   * Closes a chunk with no search of its own. A large census would fill the next chunk, so those
   * are spaced unless one is needed.
   */
  synchronized void rotateChunk(boolean needed) {
    if (needed || System.nanoTime() - nextDue >= 0) {
      Outlook outlook = outlooks.get();
      Outlook.Holders holders = outlook == null ? Outlook.Holders.NONE : outlook.holders();
      CensusEvent event = new CensusEvent();
      event.interim = outlook != null;
      event.searchAge = holders.rulings().isEmpty() ? 0 : System.nanoTime() - holders.began();
      closeChunk(event, verdicts.surveyOf(holders.rulings()));
    }
  }

  /**
   * Writes a census that closes no chunk. It must not follow one that has closed a recording, which
   * would then seem to stop short.
   */
  void writeWithinChunk(CensusEvent event, Verdicts.Survey survey) {
    BoundedWait.until(() -> !betweenChunks, TIME_TO_ROTATE);
    synchronized (this) {
      if (!betweenChunks) {
        write(event, survey);
      }
    }
  }

  synchronized void closeChunk(CensusEvent event, Verdicts.Survey survey) {
    betweenChunks = true;
    write(event, survey);
  }

  /** Writes a whole census, and last the event that counts its rows. */
  private void write(CensusEvent event, Verdicts.Survey survey) {
    Origins.Census census = ledger.origins().takeCensus();
    hotSites.writeFor(census);
    long blockEvents = journal.blockEvents();
    List<Finding> findings = new ArrayList<>(ledger.findings().all());
    findings.addAll(survey.leaks());
    List<Gap> gaps = ledger.gaps().all();
    journal.stacks.startAfresh();
    LikelySites sites = LikelySites.among(findings);
    findings.forEach(finding -> writeFinding(finding, sites, census.number()));
    int rows = writeLiveSites(census, survey.rulings());
    event.peakSites = writePeakSites(census);
    nextDue =
        System.nanoTime()
            + Math.max(0, rows + findings.size() - ROWS_ALWAYS_WRITTEN) * NANOS_PER_ROW;
    gaps.forEach(gap -> journal.writeGap(gap, census.number()));
    Outlook outlook = outlooks.get();
    if (outlook != null) {
      outlook.history().forEach(this::writeHistory);
      MemoryLimit.Usage usage = outlook.usage();
      event.used = usage.used();
      event.limit = usage.limit();
    }

    event.run = journal.run();
    event.format = MemwakeEvent.FORMAT;
    event.census = census.number();

    event.liveSites = rows;
    event.findings = findings.size();
    event.gaps = gaps.size();
    event.blockEvents = blockEvents;
    event.allocatedBlocks = Math.round(census.allocated().blocks());
    event.allocatedBytes = Math.round(census.allocated().bytes());
    event.peakAge = event.peakSites == 0 ? 0 : System.nanoTime() - census.peakAt();
    event.commit();
  }

  /** Until a line is hot, a reader finds the peak from the block events. */
  private int writePeakSites(Origins.Census census) {
    if (!hotSites.hasAny()) {
      return 0;
    }
    ledger.origins().restartPeak(census);
    int rows = 0;
    for (Origin.Tally tally : census.tallies()) {
      if (!tally.atPeak().isEmpty()) {
        if (tally.live().isEmpty()) {
          journal.announce(tally.origin());
        }
        PeakSiteEvent row = new PeakSiteEvent();
        row.run = journal.run();
        row.census = census.number();
        row.origin = tally.origin().id();
        row.blocks = Math.round(tally.atPeak().blocks());
        row.bytes = tally.origin().roundBytes(tally.atPeak().bytes());
        row.commit();
        rows++;
      }
    }
    return rows;
  }

  /** The largest go first, so that theirs are the stacks that are spelled out. */
  private int writeLiveSites(Origins.Census census, List<Ruling> rulings) {
    Map<Origin, List<Ruling>> byOrigin =
        rulings.stream().collect(Collectors.groupingBy(Ruling::origin));
    List<Origin.Tally> tallies = new ArrayList<>(census.tallies());
    tallies.removeIf(tally -> tally.live().isEmpty());
    tallies.sort(Comparator.comparingDouble(tally -> -tally.live().bytes()));
    int rows = 0;
    for (Origin.Tally tally : tallies) {
      for (LiveSiteEvent row : rowsOf(tally, byOrigin.getOrDefault(tally.origin(), List.of()))) {
        row.run = journal.run();
        row.census = census.number();
        row.commit();
        rows++;
      }
    }
    return rows;
  }

  /** Blocks have come and gone since they were judged. The rows still add up to the tally. */
  private List<LiveSiteEvent> rowsOf(Origin.Tally tally, List<Ruling> rulings) {
    Origin origin = tally.origin();
    List<LiveSiteEvent> rows = new ArrayList<>();
    double blocksLeft = tally.live().blocks();
    double bytesLeft = tally.live().bytes();
    for (Ruling ruling : rulings) {
      List<Entry> entries =
          ruling.entries().stream().filter(e -> e.isCounted() && e.origin() == origin).toList();
      if (!entries.isEmpty()) {
        double blocks = entries.stream().mapToDouble(Entry::weight).sum();
        double bytes = entries.stream().mapToDouble(Entry::weightedBytes).sum();
        LiveSiteEvent row = row(tally, blocks, bytes);
        describe(row, ruling);
        row.blockIds =
            rows.isEmpty() && blocks > tally.live().blocks() - 0.5 ? null : idsOf(entries);
        rows.add(row);
        blocksLeft -= blocks;
        bytesLeft -= bytes;
      }
    }
    if (blocksLeft >= 0.5) {
      rows.add(row(tally, blocksLeft, bytesLeft));
    }
    return rows;
  }

  private LiveSiteEvent row(Origin.Tally tally, double blocks, double bytes) {
    LiveSiteEvent row = new LiveSiteEvent();
    row.reason = Reason.of(tally.origin()).text();
    row.blocks = Math.round(blocks);
    row.bytes = tally.origin().roundBytes(bytes);
    Descriptions.origin(row, tally.origin(), journal.stacks);
    return row;
  }

  private void describe(LiveSiteEvent row, Ruling ruling) {
    row.state = ruling.state().label();
    row.reason = ruling.reason().text();
    row.heldBy = Descriptions.textOf(ruling.heldBy());
    row.likelySite = ruling.likelySite() == null ? null : ruling.siteStack().site();
    Trace handled = ruling.handled();
    if (handled != null) {
      row.handledSite = handled.stack().site();
      row.handledBy = handled.thread();
      row.handledAt = journal.stacks.of(handled);
    }
  }

  private static String idsOf(List<Entry> entries) {
    String ids = BlockIds.write(entries.stream().mapToLong(Entry::id).sorted().toArray());
    return ids.length() > MOST_ID_CHARACTERS ? "" : ids;
  }

  private void writeHistory(Outlook.History history) {
    HistoryEvent event = new HistoryEvent();
    event.run = journal.run();
    event.site = history.site();
    event.source = history.source();
    event.pool = history.pool();
    event.sized = history.sized();
    event.span = history.span();
    event.floors = history.floors();
    event.commit();
  }

  private void writeFinding(Finding finding, LikelySites sites, long census) {
    FindingEvent event = new FindingEvent();
    event.run = journal.run();
    event.census = census;
    Descriptions.fault(event, finding.first(), finding, finding.totals());
    Descriptions.stacks(event, finding.first(), journal.stacks);
    Stack likely = sites.siteOf(finding.first());
    if (likely != null) {
      event.site = likely.site();
    }
    event.commit();
  }
}
