package dev.memwake.internal.jfr;

import dev.memwake.event.CensusEvent;
import dev.memwake.internal.ledger.Gap;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.verdict.Ruling;
import dev.memwake.internal.verdict.VerdictPoint;
import dev.memwake.internal.verdict.Verdicts;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Judges the live blocks when a recording ends or is dumped. JFR asks for the census under its own
 * lock, which a search of a large heap must not hold. So the agent has that done ahead.
 */
public final class RecordingEnds {
  private static final Duration LIMIT_UNDER_LOCK = Duration.ofSeconds(5);

  /** A survey that was made ahead is stale if JFR has not asked for it by then. */
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(5);

  final List<Runnable> beforeShutdown = new CopyOnWriteArrayList<>();
  final List<Runnable> beforeVerdicts = new CopyOnWriteArrayList<>();
  final List<Runnable> afterVerdicts = new CopyOnWriteArrayList<>();

  private final Ledger ledger;
  private final Verdicts verdicts;
  private final Exit exit;
  private final AtomicInteger underWay = new AtomicInteger();
  private final Map<Reference<Thread>, Judged> ahead = new ConcurrentHashMap<>();
  private volatile @Nullable CensusWriter writer;

  /** The census's event lasts from the start of the survey, which is null if it failed. */
  private record Judged(CensusEvent event, Verdicts.@Nullable Survey survey, long at) {}

  RecordingEnds(Ledger ledger, Verdicts verdicts, Exit exit) {
    this.ledger = ledger;
    this.verdicts = verdicts;
    this.exit = exit;
  }

  /** For the agent to call on a thread that is about to end or dump a recording, under no lock. */
  public void judgeAhead() {
    if (writer != null && !ahead.containsKey(Ledger.thisThread())) {
      ahead.put(Ledger.thisThread(), judge(null));
    }
  }

  /**
   * For the agent to call as the exit begins. A shutdown hook may let go of what has grown, so this
   * census says who holds the blocks of the sites that have kept gaining them.
   */
  public void beforeShutdownHooks() {
    CensusWriter census = writer;
    if (census != null) {
      CensusEvent event = new CensusEvent();
      event.begin();
      event.beforeShutdown = true;
      beforeShutdown.forEach(Runnable::run);
      List<Ruling> rulings = verdicts.glanceAt(Verdicts::keepsGaining);
      census.writeWithinChunk(event, new Verdicts.Survey(rulings, List.of()));
    }
  }

  void writeTo(CensusWriter census) {
    writer = census;
  }

  /** Whether a search may be taking memory of its own. */
  public boolean isJudging() {
    return underWay.get() > 0;
  }

  void dropStale() {
    ahead.values().removeIf(judged -> System.nanoTime() - judged.at() > FRESH_NANOS);
  }

  /** Writes the census that ends a recording or a dump. */
  void closeChunk() {
    dropStale();
    Judged judged = ahead.remove(Ledger.thisThread());
    if (judged == null) {
      judged = judge(LIMIT_UNDER_LOCK);
    }
    judged.event().judged = judged.survey() != null;
    Objects.requireNonNull(writer)
        .closeChunk(
            judged.event(), Objects.requireNonNullElse(judged.survey(), Verdicts.Survey.NONE));
  }

  private Judged judge(@Nullable Duration limit) {
    exit.noteDump();
    CensusEvent event = new CensusEvent();
    event.begin();
    boolean exiting = false;
    Verdicts.Survey survey = null;
    underWay.incrementAndGet();
    try {
      exiting = exit.isRecordersHook();
      beforeVerdicts.forEach(Runnable::run);
      VerdictPoint dump = limit == null ? VerdictPoint.DUMP : VerdictPoint.DUMP.within(limit);
      survey = exiting ? exit.judge() : verdicts.survey(dump);
      afterVerdicts.forEach(Runnable::run);
    } catch (RuntimeException | Error failure) {
      ledger.gaps().open(new Gap("not-judged", "The live blocks could not be judged: " + failure));
    } finally {
      underWay.decrementAndGet();
    }
    event.exiting = exiting && exit.haveHooksEnded();
    return new Judged(event, survey, System.nanoTime());
  }
}
