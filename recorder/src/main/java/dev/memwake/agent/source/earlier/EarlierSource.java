package dev.memwake.agent.source.earlier;

import dev.memwake.agent.runtime.Source;
import dev.memwake.agent.runtime.SourceContext;

/** Gives an attach its finders. Netty's is with its source, which sees each release. */
public final class EarlierSource implements Source {
  @Override
  public String name() {
    return "jdk and libraries";
  }

  @Override
  public void install(SourceContext context) {
    context.findEarlier(new BufferFinder(context));
    context.findEarlier(new ArenaFinder(context));
    HandleFinder.all(context).forEach(context::findEarlier);
  }
}
