package dev.memwake.format;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Tidies the stack of a malloc as async-profiler gives it, newest frame first. What is left is the
 * C frames above the first Java frame, and the Java frames that a stack trace would show.
 */
public final class MallocFrames {
  private static final String UNNAMED = "?";

  private static final Pattern HIDDEN =
      Pattern.compile(
          "\\$\\$Lambda|^java\\.lang\\.invoke\\.(LambdaForm\\$|\\w+\\$Holder$)"
              + "|^jdk\\.internal\\.foreign\\.abi\\.\\w+Stub");

  /** The JVM makes these copies for a JNI library, which is to give them back. */
  private static final Pattern JNI_COPY =
      Pattern.compile("^jni_Get(String(UTF)?Chars|\\w+ArrayElements)\\(");

  private final List<StackTraceElement> c = new ArrayList<>();
  private final List<StackTraceElement> java = new ArrayList<>();

  /** Whether these C frames, as text, show the JVM taking the memory for itself or for Unsafe. */
  public static boolean isJvmAtWork(List<String> frames) {
    return frames.stream().anyMatch(frame -> frame.contains("(libjvm."))
        && frames.stream().noneMatch(frame -> JNI_COPY.matcher(frame).find());
  }

  public static boolean isUnnamed(StackTraceElement frame) {
    return frame.getMethodName().equals(UNNAMED);
  }

  /** Adds the next older frame. The owner is a class, or a library if the frame is C's. */
  public void add(String owner, String method, boolean inC, boolean isNative, int line) {
    if (inC || owner.isEmpty()) {
      addC(method, owner);
    } else {
      addJava(owner, method, isNative, line);
    }
  }

  /** A function with no symbol comes with its library's path for a name. */
  void addC(String function, String library) {
    boolean unnamed = function.startsWith("/") || function.equals("unknown");
    String file = fileName(function.startsWith("/") ? function : library);
    // Code that the JVM generates, such as a downcall's stub, is in no library.
    if (!java.isEmpty() || file.isEmpty() || file.startsWith("libasyncProfiler")) {
      return;
    }
    var frame = new StackTraceElement("", unnamed ? UNNAMED : function, file, Frames.NATIVE);
    if (!unnamed || c.isEmpty() || !c.get(c.size() - 1).equals(frame)) {
      c.add(frame);
    }
  }

  void addJava(String className, String method, boolean isNative, int line) {
    if (!HIDDEN.matcher(className).find()) {
      java.add(Frames.withoutFile(className, method, isNative, line));
    }
  }

  public List<StackTraceElement> c() {
    return c;
  }

  public List<StackTraceElement> java() {
    return java;
  }

  /** Many a library is unpacked to a temporary file, which is deleted once it is loaded. */
  public static String fileName(String path) {
    return path.substring(path.lastIndexOf('/') + 1).replace(" (deleted)", "");
  }
}
