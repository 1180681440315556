package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Run;

/** Why live blocks have their state, where the recorder did not say. */
final class Reasons {
  private Reasons() {}

  static String of(Origin origin, RunReplay run) {
    if (origin.reason != null) {
      return origin.reason;
    }
    boolean lost = origin.heldBy != null && origin.heldBy.isLost();
    return switch (origin.state) {
      case LEAKED ->
          lost
              ? "Nothing holds them, so nothing can release them."
              : "Their release was due, and never came.";
      case POSSIBLY_LEAKED -> "They look leaked, but their release may have gone unseen.";
      case LIVE ->
          origin.heldBy == null || lost
              ? unjudged(run)
              : "They are held, and nothing shows that they are leaked.";
      case REACHABLE -> "The GC will release them once the program lets go of them.";
      case GARBAGE -> "The program has let go of them, and they wait for a collection.";
      case POOL -> "They wait for reuse, or are capacity that a library holds.";
      case PERMANENT -> "They are meant to be kept, for as long as their process or thread lasts.";
    };
  }

  private static String unjudged(RunReplay run) {
    if (run.tracker() == Run.Tracker.ASYNC_PROFILER) {
      return "async-profiler saw no free of them, and does not say who holds them.";
    }
    return switch (run.ending()) {
      case CRASHED -> "The JVM crashed before they were judged.";
      case KILLED -> "The process was killed before they were judged.";
      case UNKNOWN -> "The recording stops before they were judged.";
      case RUNNING -> "The process was still running, and no search proved them lost.";
      case EXITED -> "They were in use at exit, or no search proved them leaked.";
    };
  }
}
