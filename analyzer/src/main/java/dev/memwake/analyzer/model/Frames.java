package dev.memwake.analyzer.model;

import java.util.List;
import java.util.regex.Pattern;

/** Reads frames such as {@code demo.Names.allocate(Names.java:22)}. */
public final class Frames {
  private static final List<String> NEVER_A_SITE =
      List.of(
          "java.",
          "javax.",
          "jdk.",
          "sun.",
          "com.sun.",
          "dev.memwake.",
          "io.netty.buffer.",
          "io.netty.util.",
          "org.apache.arrow.",
          "org.lwjgl.",
          "org.rocksdb.",
          "one.profiler.");

  private static final Pattern GENERATED_NUMBER =
      Pattern.compile(
          "(lambda\\$[^.]*?|\\$lambda)[$-]\\d+\\b|(\\$\\$Lambda)[$/.0-9a-fx]*(?=\\.)"
              + "|(\\$Proxy|jdk\\.proxy)\\d+|/0x\\p{XDigit}+");

  private static final Pattern PROXY = Pattern.compile("(^|\\.)\\$Proxy\\d+\\.");

  private Frames() {}

  /** The frame without its file and line. */
  public static String method(String frame) {
    int bracket = frame.lastIndexOf('(');
    return bracket < 0 ? frame : frame.substring(0, bracket);
  }

  /** Whether a Java frame is outside Memwake, the JDK and the known allocator libraries. */
  public static boolean isApplication(String frame) {
    return NEVER_A_SITE.stream().noneMatch(frame::startsWith) && !PROXY.matcher(frame).find();
  }

  /** The method without the numbers that a compiler or a JVM gives to lambdas and proxies. */
  public static String stable(String method) {
    return GENERATED_NUMBER.matcher(method).replaceAll("$1$2$3");
  }
}
