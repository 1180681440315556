package dev.memwake.format;

import java.util.List;
import java.util.function.IntFunction;

/** Whose code a frame is, which decides the site of a stack. */
public enum Code {
  /** The program's own. */
  OWN,
  LIBRARY,
  /** It only passes a request for memory on: a known allocator, or a method with no line. */
  ALLOCATOR,
  JDK;

  /**
   * The site of a stack, as an index from its newest frame. That is the program's own newest frame,
   * or else a library's. A thread that runs only an allocator's code, as an event loop does, has
   * its site in the part of it that called the allocating package.
   */
  public static int siteIn(List<Code> codes, IntFunction<String> classAt) {
    int site = codes.contains(OWN) ? codes.indexOf(OWN) : codes.indexOf(LIBRARY);
    int first = codes.indexOf(ALLOCATOR);
    if (site >= 0 || first < 0) {
      return Math.max(0, site);
    }
    String name = classAt.apply(first);
    String allocating = name.substring(0, name.lastIndexOf('.') + 1);
    for (int depth = first; depth < codes.size(); depth++) {
      if (codes.get(depth) == ALLOCATOR && !classAt.apply(depth).startsWith(allocating)) {
        return depth;
      }
    }
    return first;
  }

  /** Proxies are the JDK's code, though they may lie outside its modules. */
  public static boolean isProxy(String className) {
    return className.startsWith("$Proxy", className.lastIndexOf('.') + 1);
  }
}
