package dev.memwake.agent.weave;

/** Code that runs inside a hooked method. */
@FunctionalInterface
public interface Advice {
  /** It may throw anything, so that it can use method handles freely. */
  void run(Call call) throws Throwable;
}
