package dev.memwake.agent.weave;

import java.util.function.Predicate;

/**
 * An advice for a hot path. It sees only one object, as {@link Call#self}, and costs no more than
 * its test while that is false. The test runs unguarded, so it must be quick and must not throw.
 * Neither runs until the agent is first armed.
 */
public record Cue(Predicate<Object> when, Advice advice) implements Advice {
  @Override
  public void run(Call call) throws Throwable {
    advice.run(call);
  }
}
