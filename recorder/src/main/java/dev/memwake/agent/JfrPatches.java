package dev.memwake.agent;

import dev.memwake.agent.weave.Advice;
import dev.memwake.agent.weave.Call;
import dev.memwake.agent.weave.JfrCode;
import dev.memwake.agent.weave.Weaver;
import dev.memwake.internal.jfr.StackTraceIds;

/** Connects JFR's event writer to {@link StackTraceIds}. It is no source, and leaves no gap. */
final class SharedStackWalks implements Weaver.Client {
  private SharedStackWalks() {}

  static void install(Weaver weaver, StackTraceIds ids) {
    weaver.bridge().onStackTrace(ids::recall, ids::learn);
    weaver.plan(
        new SharedStackWalks(),
        name -> name.startsWith("jdk.jfr.internal.") && name.endsWith(".EventWriter"),
        JfrCode::hookStackTraces);
  }

  @Override
  public void run(Advice advice, Call call) {
    // Its hook goes straight to the bridge, with no advice.
  }

  @Override
  public void hookFailed(String className, Throwable cause) {
    // JFR then walks each stack itself, which is only slower.
  }
}
