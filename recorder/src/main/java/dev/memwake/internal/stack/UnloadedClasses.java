package dev.memwake.internal.stack;

import dev.memwake.format.Frames;
import java.util.Set;

/** Classes that the JVM has unloaded, so that the tables which name them can let go of them. */
public record UnloadedClasses(Set<String> names) {
  public boolean contains(StackTraceElement frame) {
    return names.contains(frame.getClassName());
  }

  /** Whether any of its frames is in one of them, so that it can never be taken again. */
  public boolean areIn(Stack stack) {
    return stack.newest(this::contains) != null;
  }

  /** For a site or a frame as reports give it. */
  public boolean haveSite(String site) {
    return names.contains(Frames.className(site));
  }
}
