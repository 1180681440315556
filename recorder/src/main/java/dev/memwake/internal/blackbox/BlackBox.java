package dev.memwake.internal.blackbox;

import dev.memwake.internal.Recorder;
import dev.memwake.internal.jfr.FlightRecorderLink;
import dev.memwake.internal.jfr.Outlook;
import dev.memwake.internal.jfr.OwnRecording;
import dev.memwake.internal.jfr.RecordingChunks;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Finding;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.process.MemoryLimit;
import dev.memwake.internal.process.ThreadCpu;
import dev.memwake.internal.search.Threads;
import dev.memwake.internal.verdict.BoundedWait;
import dev.memwake.internal.verdict.Verdicts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * The recording of {@code file=}. One thread brings the file up to date, and another searches for
 * holders, so that a long search delays no write.
 */
public final class BlackBox implements Outlook {
  private static final long BEAT = TimeUnit.MILLISECONDS.toNanos(500);
  private static final double NEAR = 0.9;
  private static final double VERY_NEAR = 0.95;

  /** A faulty thread may hold a lock that the writer needs, so it does not wait for ever. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(3);

  /** A flood of findings gets a write for so many, and then for one more in each second. */
  private static final int MOST_WAITS = 64;

  /** JFR ends a chunk at 12 MB or more. They are copied long before it deletes one. */
  private static final int MOST_CHUNKS_BEHIND = 3;

  /** A last chunk that JFR has let fill up could take more than half of a smaller file. */
  private static final long ROOMY_FILE = 64 << 20;

  private final Ledger ledger;
  private final Verdicts verdicts;
  private final RecordingChunks chunks;
  private final BoundedFile file;
  private final Path path;
  private final MemoryLimit limit;
  private final Notices notices;
  private final Runnable untracked;
  private final SiteLevels sites =
      new SiteLevels(Math.min(4096, Runtime.getRuntime().maxMemory() >> 18));
  private final Lookout lookout;
  private final WriteRule rule = new WriteRule();
  private final Thread writer = thread("Memwake file", this::beat);
  private final Thread searcher = thread("Memwake search", this::search);
  private final long start = System.nanoTime();
  private final Queue<Fault> unannounced = new ConcurrentLinkedQueue<>();
  private final AtomicLong requests = new AtomicLong();
  private final AtomicInteger waitsLeft = new AtomicInteger(MOST_WAITS);
  private final AtomicInteger chunksBehind = new AtomicInteger();
  private volatile long served;
  private volatile MemoryLimit.Usage usage;
  private volatile boolean stopped;
  private volatile boolean aborting;
  private volatile boolean failing;
  private long second = -1;
  private boolean warned;

  private BlackBox(
      Recorder recorder,
      RecordingChunks chunks,
      Path path,
      MemoryLimit limit,
      Notices notices,
      Runnable untracked) {
    this.untracked = untracked;
    this.ledger = recorder.ledger();
    this.verdicts = recorder.verdicts();
    this.chunks = chunks;
    this.path = path;
    this.file = new BoundedFile(path, recorder.settings().maxSize());
    this.limit = limit;
    this.usage = limit.now();
    this.notices = notices;
    FlightRecorderLink link = recorder.link().orElseThrow();
    this.lookout =
        new Lookout(
            verdicts,
            sites,
            limit,
            () -> stopped || link.ends().isJudging() || recorder.scopes().isTesting());
  }

  /**
   * Starts the recording. The file is whole when this returns.
   *
   * @param untracked keeps what the calling thread allocates from then on out of the ledger
   * @return empty if the file can be written only at exit, as a pipe can
   * @throws IllegalStateException if JFR cannot start
   */
  public static Optional<BlackBox> start(
      String name, Recorder recorder, MemoryLimit limit, Runnable untracked) throws IOException {
    Notices notices = new Notices(System.err);
    ClaimedFile claim = ClaimedFile.claim(new FileName(name));
    if (claim.isDevice()) {
      OwnRecording.prepare(claim.path()).start();
      return Optional.empty();
    }
    OwnRecording recording = OwnRecording.prepareWithoutFile(true);
    if (!claim.path().equals(claim.wanted())) {
      notices.once(
          "taken",
          "another process is recording to "
              + claim.wanted()
              + ", so this one records to "
              + claim.path());
    }
    keepEarlierRuns(claim, notices);
    Path path = Files.exists(claim.path()) ? claim.path().toRealPath() : claim.path();
    FlightRecorderLink link = recorder.link().orElseThrow();
    try {
      if (!Files.isWritable(Files.exists(path) ? path : claim.folder())) {
        throw new IOException(path + " is missing its folder, or is read-only");
      }
      BlackBox box =
          new BlackBox(recorder, recording.chunks(link), path, limit, notices, untracked);
      box.connect(link, recording, recorder.settings().maxSize());
      return Optional.of(box);
    } catch (ReflectiveOperationException otherJdk) {
      recording.close();
      OwnRecording.prepare(path).start();
      notices.once("jdk", "on this JDK, " + path + " is written only at exit (" + otherJdk + ").");
      return Optional.empty();
    } catch (IOException unwritable) {
      recording.close();
      throw unwritable;
    }
  }

  /** Brings the file up to date, and returns it. */
  public Path writeNow() throws IOException {
    if (stopped || !awaitWrite(Duration.ofSeconds(30)) || failing) {
      throw new IOException(path + (stopped ? " is no longer recorded to" : " was not written"));
    }
    return path;
  }

  /** The leaks that the last search ahead of need proved. */
  public List<Finding> leaks() {
    return verdicts.surveyOf(holders().rulings()).leaks();
  }

  @Override
  public Holders holders() {
    return lookout.holders();
  }

  @Override
  public List<History> history() {
    return file.isCrowded() ? sites.history() : List.of();
  }

  @Override
  public MemoryLimit.Usage usage() {
    return limit.now();
  }

  @Override
  public Path abort() {
    aborting = true;
    chunks.stop();
    return path;
  }

  private static void keepEarlierRuns(ClaimedFile claim, Notices notices) {
    try {
      EarlierRuns.setAside(claim)
          .ifPresent(
              aside ->
                  notices.once(
                      "aside", "the last run did not end in order. Its file is now " + aside));
      EarlierRuns.thinOut(claim);
    } catch (IOException e) {
      if (Chunk.isUnended(claim.path())) {
        notices.once("aside", "the file of the last run cannot be set aside (" + e + ").");
      }
    }
  }

  private void connect(FlightRecorderLink link, OwnRecording recording, long maxSize) {
    // Before the agent is armed, so that it does not take them for the program's threads.
    writer.start();
    searcher.start();
    link.keepUpToDate(this);
    link.beforeRotation(chunksBehind::incrementAndGet);
    link.atRecordingEnd(
        () -> {
          if (maxSize < ROOMY_FILE && !chunks.isHeldUpByThisThread()) {
            awaitWrite(LONGEST_WAIT);
          }
        });
    chunks.whenStopped(this::finish);
    recording.start();
    awaitWrite(LONGEST_WAIT);
    ledger.findings().whenFound(this::found);
  }

  /** Called on the faulty thread, for the first fault of each finding. */
  private void found(Fault fault) {
    if (stopped || aborting) {
      return;
    }
    unannounced.add(fault);
    if (waitsLeft.get() > 0) {
      waitsLeft.decrementAndGet();
      if (Thread.currentThread() == writer || chunks.isHeldUpByThisThread()) {
        request();
      } else if (!awaitWrite(LONGEST_WAIT)) {
        waitsLeft.set(-MOST_WAITS);
      }
    }
  }

  private long request() {
    long ticket = requests.incrementAndGet();
    LockSupport.unpark(writer);
    return ticket;
  }

  private boolean awaitWrite(Duration longest) {
    long ticket = request();
    return BoundedWait.until(() -> served >= ticket || stopped, longest);
  }

  private void beat() {
    long now = System.nanoTime() - start;
    usage = limit.now();
    if (TimeUnit.NANOSECONDS.toSeconds(now) > second) {
      second = TimeUnit.NANOSECONDS.toSeconds(now);
      sites.add(second, SiteLevels.measure(ledger.origins().all()));
      waitsLeft.updateAndGet(left -> Math.min(MOST_WAITS, left + 1));
    }
    boolean warn = !warned && usage.share() >= (lookout.hasTriedNearTheLimit() ? NEAR : VERY_NEAR);
    long ticket = requests.get();
    try {
      if (warn
          || ticket > served
          || !unannounced.isEmpty()
          || chunksBehind.get() >= MOST_CHUNKS_BEHIND
          || rule.isDue(now, sites.ground(), (double) usage.used())) {
        List<Fault> faults = List.copyOf(unannounced);
        write(now);
        faults.forEach(unused -> notices.finding(unannounced.remove()));
      }
      if (warn) {
        warned = true;
        notices.nearLimit(usage, ledger.origins().all(), holders().rulings());
      }
    } finally {
      served = ticket;
    }
  }

  private void write(long began) {
    // The first write holds up the start, and so is not to load the classes that measure it.
    boolean measured = served > 0;
    long cpuBefore = measured ? ThreadCpu.nanos() : 0;
    chunks.endChunk();
    if (file.needsShortChunkAfter(chunks.finished())) {
      chunks.endChunk();
    }
    copyChunks();
    chunksBehind.set(0);
    long cost = measured ? ThreadCpu.nanos() - cpuBefore : 0;
    rule.noteWritten(began, cost, sites.ground(), (double) usage.used());
  }

  private void copyChunks() {
    try {
      file.add(chunks.finished());
      failing = false;
      chunks.deleteIfDiskIsLow();
    } catch (IOException e) {
      failing = true;
      notices.once("write", path + " cannot be brought up to date (" + e + ").");
    }
  }

  private void search() {
    if (lookout.searchIfDue(usage)) {
      awaitWrite(LONGEST_WAIT);
      leaks().forEach(leak -> notices.finding(leak.first()));
    }
  }

  /** On the thread that stopped the recording, which at exit holds JFR's lock. */
  private void finish() {
    try {
      copyChunks();
      if (!aborting && !failing) {
        file.markEnded();
      }
    } catch (IOException unmarked) {
      // The next run will set the file aside, which loses nothing.
    } finally {
      stopped = true;
    }
  }

  /** In the JVM's own group, where the program's count of its threads does not include it. */
  private Thread thread(String name, Runnable step) {
    Thread thread = new Thread(Threads.rootGroup(), () -> repeat(step), name, 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(null);
    return thread;
  }

  private void repeat(Runnable step) {
    untracked.run();
    while (!stopped) {
      LockSupport.parkNanos(BEAT);
      Thread.interrupted();
      try {
        step.run();
      } catch (RuntimeException | Error failure) {
        // The heap may be full for a moment. The next beat tries again.
      }
    }
  }
}
