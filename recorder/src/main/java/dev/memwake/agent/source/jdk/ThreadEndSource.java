package dev.memwake.agent.source.jdk;

import dev.memwake.agent.runtime.EndingThreads;
import dev.memwake.agent.runtime.Source;
import dev.memwake.agent.runtime.SourceContext;
import dev.memwake.agent.weave.Gate;

/** Tells {@link EndingThreads} when a thread ends. It makes no blocks. */
public final class ThreadEndSource implements Source {
  @Override
  public String name() {
    return "thread-end";
  }

  @Override
  public void install(SourceContext context) {
    EndingThreads threads = context.endingThreads();
    // Virtual threads end by the first, and platform threads call it from the second.
    context.hook(
        "java.lang.Thread",
        type ->
            type.before(
                type.declares("clearReferences()") ? "clearReferences()" : "exit()",
                Gate.when(threads::mayHoldBlocks),
                call -> threads.ending((Thread) call.self())));
  }
}
