package dev.memwake.internal;

import dev.memwake.MemoryError;
import dev.memwake.internal.heap.DamageSurvey;
import dev.memwake.internal.heap.GuardedHeap;
import dev.memwake.internal.heap.NativeMemory;
import dev.memwake.internal.hot.Callers;
import dev.memwake.internal.jfr.FlightRecorderLink;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Quarantine;
import dev.memwake.internal.scope.Scopes;
import dev.memwake.internal.stack.Stacks;
import dev.memwake.internal.verdict.KnownHolders;
import dev.memwake.internal.verdict.Verdicts;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The one ledger of a JVM, with its heap and quarantine. The library and the agent share it. */
public final class Recorder {
  /** As after SIGABRT. */
  private static final int ABORT_STATUS = 134;

  private static volatile @Nullable Recorder instance;

  private final Settings settings;
  private final boolean agent;
  private final Ledger ledger;
  private final Callers callers;
  private final Scopes scopes;
  private final Verdicts verdicts;
  private final Quarantine quarantine;
  private final GuardedHeap heap;
  private final @Nullable FlightRecorderLink link;

  private Recorder(Settings settings, NativeMemory memory, boolean agent) {
    this.settings = settings;
    this.agent = agent;
    this.ledger =
        new Ledger(new Stacks(settings.stacks(), settings.packages()), settings.sparesStacks());
    this.scopes = new Scopes(ledger);
    // With the agent, a whole stack is as quick as a look at the newest frames.
    this.callers = new Callers(ledger.hotLines(), () -> !agent && !scopes.isTesting());
    ledger.attributeTo(scopes);
    this.verdicts = new Verdicts(ledger, new KnownHolders(settings.holders()));
    this.quarantine = new Quarantine(settings.quarantine(), settings.quarantinedBlocks());
    this.heap =
        new GuardedHeap(
            ledger, quarantine, memory, settings.guard(), new DamageSurvey(settings.contents()));
    this.link =
        ModuleLayer.boot().findModule("jdk.jfr").isPresent()
            ? new FlightRecorderLink(ledger, verdicts, agent)
            : null;
    if (link != null) {
      link.atRecordingEnd(heap::checkAll);
      link.eachSecond(this::tick);
    }
  }

  /** The agent's recorder, or one that the library starts on its first use. */
  public static Recorder get() {
    Recorder recorder = instance;
    return recorder != null ? recorder : startForLibrary();
  }

  public static boolean isStarted() {
    return instance != null;
  }

  /** Starts the recorder. The agent connects it to Flight Recorder once its hooks are in. */
  public static synchronized Recorder startForAgent(Settings settings, NativeMemory memory) {
    Recorder recorder = new Recorder(settings, memory, true);
    instance = recorder;
    return recorder;
  }

  private static synchronized Recorder startForLibrary() {
    Recorder recorder = instance;
    if (recorder == null) {
      Settings settings = Settings.parse("");
      if (settings.guardPages()) {
        throw new IllegalArgumentException("guard=page needs -javaagent:memwake.jar.");
      }
      recorder = new Recorder(settings, NativeMemory.forLibrary(), false);
      if (recorder.link != null) {
        recorder.link.connect();
      }
      instance = recorder;
    }
    return recorder;
  }

  public Settings settings() {
    return settings;
  }

  public boolean hasAgent() {
    return agent;
  }

  public Ledger ledger() {
    return ledger;
  }

  public Callers callers() {
    return callers;
  }

  public Scopes scopes() {
    return scopes;
  }

  public Verdicts verdicts() {
    return verdicts;
  }

  public Quarantine quarantine() {
    return quarantine;
  }

  public GuardedHeap heap() {
    return heap;
  }

  /** Empty if the JVM runs without the module {@code jdk.jfr}. */
  public Optional<FlightRecorderLink> link() {
    return Optional.ofNullable(link);
  }

  /** Does what {@code onError} asks about faults that are already recorded. */
  public void react(List<Fault> faults, OnError byDefault) {
    if (!faults.isEmpty()) {
      reactTo(faults.stream().map(Recorder::errorFor).toList(), byDefault);
    }
  }

  /** Like {@link #react}. The first error is thrown, with the others suppressed. */
  public void reactTo(List<MemoryError> errors, OnError byDefault) {
    OnError onError = Objects.requireNonNullElse(settings.onError(), byDefault);
    if (errors.isEmpty() || onError == OnError.RECORD) {
      return;
    }
    MemoryError first = errors.get(0);
    if (onError == OnError.ABORT) {
      abort(first);
    }
    errors.subList(1, errors.size()).forEach(first::addSuppressed);
    throw first;
  }

  /** Records a call that cannot go on whatever {@code onError} says, and returns its error. */
  public MemoryError refuse(Fault fault) {
    ledger.findings().report(fault);
    MemoryError error = errorFor(fault);
    if (settings.onError() == OnError.ABORT) {
      abort(error);
    }
    return error;
  }

  public static MemoryError errorFor(Fault fault) {
    return new MemoryError(fault.kind().label(), fault.describe());
  }

  private void tick() {
    if (verdicts.tick()) {
      heap.watched().startProbing();
    }
  }

  /** Synchronized, so that a second faulty thread cannot halt while the first is writing. */
  private synchronized void abort(MemoryError error) {
    try {
      System.err.println("memwake: aborting on " + error.getMessage());
      if (link != null) {
        link.saveRecordings().forEach(file -> System.err.println("memwake: wrote " + file));
      }
    } finally {
      Runtime.getRuntime().halt(ABORT_STATUS);
    }
  }
}
