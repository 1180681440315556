package dev.memwake.format;

import java.util.regex.Pattern;

/** Reads frames as events have them, such as {@code demo.Names.allocate(Names.java:22)}. */
public final class Frames {
  /** The line by which {@link StackTraceElement} knows a native method. */
  static final int NATIVE = -2;

  /** The site of the blocks that an attach found in the heap, which have no frames. */
  public static final String BEFORE_THE_ATTACH = "before the attach";

  /** The last line of a stack or a history that a hot line went without. */
  public static final String NOT_TAKEN = "[not taken: needs stacks=all]";

  private static final Pattern GENERATED_NUMBER =
      Pattern.compile(
          "(lambda\\$[^.]*?|\\$lambda)[$-]\\d+\\b|(\\$\\$Lambda)[$/.0-9a-fx]*(?=\\.)"
              + "|(\\$Proxy|jdk\\.proxy)\\d+|/0x\\p{XDigit}+");

  private Frames() {}

  /** JFR has no file names, so the file is taken to be that of the outermost class. */
  public static StackTraceElement withoutFile(
      String className, String method, boolean isNative, int line) {
    String simpleName = className.substring(className.lastIndexOf('.') + 1);
    int inner = simpleName.indexOf('$', 1);
    String file = (inner < 0 ? simpleName : simpleName.substring(0, inner)) + ".java";
    int knownLine = line > 0 ? line : -1;
    return new StackTraceElement(className, method, file, isNative ? NATIVE : knownLine);
  }

  /**
   * Java's usual form, without the loader and module that {@code toString} puts first. A C frame
   * has no class, and reads {@code function(library)}.
   */
  public static String format(StackTraceElement frame) {
    String place;
    if (frame.isNativeMethod() && !frame.getClassName().isEmpty()) {
      place = "Native Method";
    } else if (frame.getFileName() == null) {
      place = "Unknown Source";
    } else {
      place = frame.getFileName() + (frame.getLineNumber() < 0 ? "" : ":" + frame.getLineNumber());
    }
    return method(frame) + "(" + place + ")";
  }

  public static String method(StackTraceElement frame) {
    String owner = frame.getClassName();
    return owner.isEmpty() ? frame.getMethodName() : owner + "." + frame.getMethodName();
  }

  /** The frame without its file and line. */
  public static String method(String frame) {
    int bracket = frame.lastIndexOf('(');
    return bracket < 0 ? frame : frame.substring(0, bracket);
  }

  /** The class of a Java frame. */
  public static String className(String frame) {
    String method = method(frame);
    return method.substring(0, Math.max(0, method.lastIndexOf('.')));
  }

  /** What is in the brackets, without the line: a file, a library or {@code Native Method}. */
  public static String file(String frame) {
    return frame.substring(method(frame).length()).replaceAll("^\\(|(:\\d+)?\\)$", "");
  }

  /** The name without the numbers that a compiler or a JVM gives to lambdas and proxies. */
  public static String stable(String name) {
    return GENERATED_NUMBER.matcher(name).replaceAll("$1$2$3");
  }
}
