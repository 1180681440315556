package dev.memwake.analyzer.crash;

import dev.memwake.analyzer.model.BlockOrigin;
import dev.memwake.analyzer.model.CrashLog;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.format.Frames;
import dev.memwake.format.Packages;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a ledger's events say that could explain a crash. */
public final class CrashEvidence {
  /** More than the recorder keeps inaccessible. An older address has most likely been reused. */
  private static final int MOST_REVOKED = 1 << 14;

  private final Queue<Event.Revoke> revoked =
      new PriorityQueue<>(Comparator.comparingLong(Event.Revoke::time));
  private Event.Program program = new Event.Program(0, 0, List.of());
  private Event.@Nullable Crash crash;

  public void add(Event.Program event) {
    program = event;
  }

  public void add(Event.Revoke revoke) {
    revoked.add(revoke);
    if (revoked.size() > MOST_REVOKED) {
      revoked.remove();
    }
  }

  /** JFR writes two events, of which one has the thread. */
  public void add(Event.Crash event) {
    if (crash == null || event.thread() != null) {
      crash = event;
    }
  }

  /** What to say if a crash is in a Java method, but has no line. */
  public static Optional<String> whyNoLine(Finding crash) {
    return crash.variants().get(0).detected().stack().frames().stream()
        .findFirst()
        .filter(frame -> frame.endsWith(".java)"))
        .map(
            frame ->
                "The crash has no line in "
                    + Frames.method(frame)
                    + ". JFR takes no stack in compiled code. The log has a bytecode index only for an"
                    + " interpreted method, and that needs the unchanged class file on the log's class"
                    + " path. To get the line, run again with -Xint.");
  }

  /** Zero if the recording does not say. */
  public long pid() {
    return program.pid();
  }

  /**
   * The crash as a finding, or empty if one of the recorded findings caught the very access.
   *
   * @param named the program's own packages, if the user named any
   * @param origins finds an origin by its number in the events
   */
  public Optional<Finding> explain(
      @Nullable CrashLog log,
      long pid,
      Packages named,
      Stream<Suspect> live,
      IntFunction<BlockOrigin> origins,
      List<Finding> recorded) {
    Stream<Suspect> released =
        revoked.stream()
            .map(
                block ->
                    new Suspect(
                        origins.apply(block.origin()),
                        block.address(),
                        block.size(),
                        block.time(),
                        block.freed()));
    List<String> own = named.isEmpty() ? program.packages() : named.names();
    return new CrashJudge(log, crash, pid, own).judge(Stream.concat(live, released), recorded);
  }
}
