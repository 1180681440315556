package dev.memwake.agent.hooks;

/** A step that may throw anything, so that it can use method handles freely. */
@FunctionalInterface
public interface Task {
  void run() throws Throwable;
}
