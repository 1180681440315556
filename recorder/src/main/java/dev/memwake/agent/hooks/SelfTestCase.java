package dev.memwake.agent.hooks;

import org.jspecify.annotations.Nullable;

/**
 * Takes one block of a JDK source through its life, by the public way that a program would. A hook
 * that matches by name may still be bypassed on another JDK, and only this shows it.
 *
 * @param afterClass the test waits until the program has loaded this class, since it may be slow
 */
public record SelfTestCase(String afterClass, Allocation allocation) {
  /** For a test that is quick enough for every program. */
  public static final String ALWAYS = "java.lang.Object";

  /** Allocates a block, and returns how to release it. Null if that cannot be tried here. */
  public interface Allocation {
    @Nullable Task run() throws Throwable;
  }
}
