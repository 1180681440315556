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

  /** They call the program, as the JDK's threads do, and are no part of it. */
  private static final Packages TEST_FRAMEWORKS =
      Packages.parse(
          "org.junit:junit.framework:junit.extensions:junit.textui:org.testng:org.assertj"
              + ":org.spockframework:net.jqwik:org.apache.maven.surefire:com.intellij.rt"
              + ":org.gradle.api:org.gradle.internal:org.gradle.process:worker.org.gradle"
              + ":org.eclipse.jdt.internal.junit:org.apache.tools.ant.taskdefs.optional");

  /**
   * The site of a stack, as an index from its newest frame. That is the program's own newest frame,
   * or else a library's that is no test framework. A thread that runs only an allocator's code, as
   * an event loop does, has its site in the part of it that called the allocating package.
   */
  public static int siteIn(List<Code> codes, IntFunction<String> classAt) {
    int site = codes.indexOf(OWN);
    for (int depth = 0; site < 0 && depth < codes.size(); depth++) {
      site = codes.get(depth) == LIBRARY && !isTestFramework(classAt.apply(depth)) ? depth : -1;
    }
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

  public static boolean isTestFramework(String className) {
    return TEST_FRAMEWORKS.contain(className);
  }

  /** Proxies are the JDK's code, though they may lie outside its modules. */
  public static boolean isProxy(String className) {
    return className.startsWith("$Proxy", className.lastIndexOf('.') + 1);
  }
}
