package dev.memwake.agent.source.jdk;

import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import dev.memwake.agent.hooks.ThreadState;
import dev.memwake.internal.heap.GuardPages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Sets up {@code guard=page} when the agent is first armed, by which time its hooks are in. */
public final class GuardPageSource implements Source {
  /** A block takes two mappings, and the JVM needs thousands of its own. */
  private static final int SHARE_OF_MAPPINGS = 8;

  private boolean tried;

  @Override
  public String name() {
    return "guard-page";
  }

  @Override
  public void install(SourceContext context) {
    if (context.recorder().settings().guardPages()) {
      context.watchArming(() -> setUp(context));
    }
  }

  private void setUp(SourceContext context) {
    if (tried) {
      return;
    }
    tried = true;
    ThreadState thread = context.thread();
    thread.enter();
    try {
      String limit = Files.readAllLines(Path.of("/proc/sys/vm/max_map_count")).get(0);
      GuardPages.Kernel kernel = Java22.create("PageCalls", GuardPages.Kernel.class);
      int most = Integer.parseInt(limit.strip()) / SHARE_OF_MAPPINGS;
      context.recorder().heap().guardWith(new GuardPages(kernel, most));
    } catch (IOException | RuntimeException | LinkageError e) {
      context.switchOff(e.toString());
    } finally {
      thread.leave();
    }
  }
}
