package dev.memwake.agent;

import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.JfrCode;
import dev.memwake.agent.weave.Weaver;
import dev.memwake.internal.jfr.StackTraceIds;

/** Two changes to JFR's own classes. Neither is a source, so one that fails leaves no gap. */
final class JfrPatches implements Weaver.Client {
  private JfrPatches() {}

  /** Connects JFR's event writer to the ids, which spares it a walk of the stack. */
  static void shareStackWalks(Weaver weaver, StackTraceIds ids) {
    weaver.bridge().onStackTrace(ids::recall, ids::learn);
    weaver.plan(
        new JfrPatches(),
        name -> name.startsWith("jdk.jfr.internal.") && name.endsWith(".EventWriter"),
        JfrCode::hookStackTraces);
  }

  /**
   * On JDK 17 each chunk has a finalizer, which later JDKs do without. If ZGC marks from it first,
   * no cleaner runs in that cycle. With the agent loaded, that was seen to go on for many cycles in
   * a row, in which no direct buffer was freed.
   */
  static void dropChunkFinalizer(Weaver weaver) {
    weaver.plan(
        new JfrPatches(), "jdk.jfr.internal.RepositoryChunk"::equals, JfrCode::emptyFinalizer);
  }

  @Override
  public void run(Advice advice, Call call) {
    // Neither has an advice.
  }

  @Override
  public void hookFailed(String className, Throwable cause) {
    // JFR then works as it does without the agent.
  }
}
