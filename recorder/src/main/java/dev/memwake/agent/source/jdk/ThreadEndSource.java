package dev.memwake.agent.source.jdk;

import dev.memwake.agent.hooks.EndingThreads;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.weave.Gate;

/** Tells {@link EndingThreads} when a thread ends. It makes no blocks. */
public final class ThreadEndSource implements Source {
  private final EndingThreads threads;

  public ThreadEndSource(EndingThreads threads) {
    this.threads = threads;
  }

  @Override
  public String name() {
    return "thread-end";
  }

  @Override
  public void install(SourceContext context) {

    // Virtual threads end by the first, and platform threads call it from the second.
    context
        .classes()
        .hook(
            "java.lang.Thread",
            type ->
                type.before(
                    type.declares("clearReferences()") ? "clearReferences()" : "exit()",
                    Gate.when(threads::mayHoldBlocks),
                    call -> threads.ending((Thread) call.self())));
  }
}
