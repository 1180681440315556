package dev.memwake.internal.jfr;

import dev.memwake.event.CensusEvent;
import dev.memwake.event.FindingEvent;
import dev.memwake.event.LiveSiteEvent;
import dev.memwake.event.MemwakeEvent;
import dev.memwake.event.RunEvent;
import dev.memwake.internal.ledger.Finding;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Origins;
import java.util.List;

/** Opens and closes each chunk, so that any chunk alone tells what the ledger knew. */
final class CensusWriter {
  private final Ledger ledger;
  private final EventJournal journal;
  private final boolean agent;

  CensusWriter(Ledger ledger, EventJournal journal, boolean agent) {
    this.ledger = ledger;
    this.journal = journal;
    this.agent = agent;
  }

  /** This must stay small: a large hook at the start of a chunk makes JFR rotate for ever. */
  void openChunk() {
    journal.chunkBegan();
    RunEvent event = new RunEvent();
    event.run = journal.run();
    event.format = MemwakeEvent.FORMAT;
    event.agent = agent;
    event.census = ledger.origins().lastCensus();
    event.blockEvents = journal.blockEvents();
    event.blocksBefore = ledger.lastId();
    event.commit();
  }

  void closeChunk(boolean exiting) {
    long blockEvents = journal.blockEvents();
    Origins.Census census = ledger.origins().takeCensus();
    List<Finding> findings = ledger.findings();
    List<Gap> gaps = ledger.gaps();
    census.tallies().forEach(tally -> writeLiveSite(tally, census.number()));
    findings.forEach(finding -> writeFinding(finding, census.number()));
    gaps.forEach(gap -> journal.writeGap(gap, census.number()));

    CensusEvent event = new CensusEvent();
    event.run = journal.run();
    event.format = MemwakeEvent.FORMAT;
    event.census = census.number();
    event.exiting = exiting;
    event.liveSites = census.tallies().size();
    event.findings = findings.size();
    event.gaps = gaps.size();
    event.blockEvents = blockEvents;
    event.commit();
  }

  private void writeLiveSite(Origin.Tally tally, long census) {
    LiveSiteEvent event = new LiveSiteEvent();
    event.run = journal.run();
    event.census = census;
    event.blocks = tally.blocks();
    event.bytes = tally.bytes();
    Descriptions.origin(event, tally.origin(), tally.thread());
    event.commit();
  }

  private void writeFinding(Finding finding, long census) {
    FindingEvent event = new FindingEvent();
    event.run = journal.run();
    event.census = census;
    Descriptions.fault(event, finding.first(), finding, finding.totals());
    Descriptions.stacks(event, finding.first());
    event.commit();
  }
}
