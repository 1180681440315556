package dev.memwake.junit;

import dev.memwake.internal.Recorder;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.FaultText;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.scope.Scope;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One run of the Jupiter engine: its settings, and what no test could be blamed for. */
final class EngineRun implements Stored {
  private static final String WAIT = "memwake.waitMillis";
  private static final long DEFAULT_WAIT_MILLIS = 1000;

  /** A build may run the engine once for each class. */
  private static final Set<String> SAID = ConcurrentHashMap.newKeySet();

  final Ledger ledger = Recorder.get().ledger();
  final Suppressions suppressions;
  final Leftovers leftovers;
  final Instances instances;
  final Failures strays;
  final SiteSummary summary = new SiteSummary();
  final Rules rules;
  final Scope scope;
  private final long lastIdBefore = ledger.lastId();

  private EngineRun(ExtensionContext root) {
    this.suppressions = Suppressions.of(root);
    long wait =
        root.getConfigurationParameter(WAIT).map(EngineRun::millis).orElse(DEFAULT_WAIT_MILLIS);
    this.leftovers = new Leftovers(suppressions, Duration.ofMillis(wait));
    this.strays = new Failures(suppressions::hide, "the run");
    this.instances = new Instances(ledger);
    this.rules =
        Rules.forRun(
            root.getConfigurationParameter("junit.jupiter.execution.parallel.enabled")
                .map(enabled -> Boolean.parseBoolean(enabled.strip()))
                .orElse(false));
    // Last, since it arms the agent until this is closed.
    this.scope = Recorder.get().scopes().openRun();
  }

  static EngineRun of(ExtensionContext context) {
    ExtensionContext root = context.getRoot();
    return Stored.in(root, EngineRun.class, () -> new EngineRun(root));
  }

  @Override
  public void close() {
    try {
      instances.abandonAll();
      sayWhatWentUnchecked();
    } finally {
      Recorder.get().scopes().closeRun(scope);
    }
    // Only now, since the agent tests its sources as the run closes.
    ledger.gaps().all().forEach(gap -> say("the tests' checks have a gap. " + gap.message()));
    summary.text().ifPresent(EngineRun::say);
  }

  private void sayWhatWentUnchecked() {
    if (!Recorder.get().hasAgent() && ledger.lastId() == 0) {
      say(
          "no test was checked for memory bugs, since nothing was tracked. To watch Netty, direct"
              + " buffers and the rest, add -javaagent:memwake.jar to the JVM that runs the tests.");
    }

    strays.addFaultsOf(scope);
    if (!strays.isClean()) {
      say("no test could be blamed for this:\n" + strays.text());
    }
    List<Entry> unowned = rules.alone() ? List.of() : unownedBlocks();
    if (!unowned.isEmpty()) {
      say(
          "these came from threads that parallel tests may have shared, so no test was failed for"
              + " them. Run the tests one at a time, or @Isolated, to find which it is.\n"
              + Failures.withoutEngineFrames(
                  FaultText.leaks(unowned, "still live at the end of the run")));
    }
  }

  private List<Entry> unownedBlocks() {
    List<Origin> unnamed =
        ledger.origins().all().stream()
            .filter(origin -> !(origin.test() instanceof Scope judged && judged.name() != null))
            .toList();
    return leftovers.leaksAmong(unnamed).stream()
        .filter(entry -> entry.id() > lastIdBefore)
        .toList();
  }

  private static void say(String notice) {
    if (SAID.add(notice)) {
      System.err.println("memwake: " + notice);
    }
  }

  private static long millis(String text) {
    if (!text.strip().matches("\\d{1,9}")) {
      throw new ExtensionConfigurationException(
          WAIT + " cannot be '" + text + "': give a whole number of milliseconds");
    }
    return Long.parseLong(text.strip());
  }
}
