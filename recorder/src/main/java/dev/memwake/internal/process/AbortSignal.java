package dev.memwake.internal.process;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;

/**
 * C's {@code abort()}, as when glibc meets a bad free, ends a JVM with no crash log and no
 * emergency recording. Given the JVM's own handler, SIGABRT leaves both, with the Java frames.
 */
public final class AbortSignal {
  static final int SIGABRT = 6;

  /** The JVM handles it as it does SIGSEGV, but only ignores it, so a moment without is safe. */
  static final int SIGXFSZ = 25;

  private static final long IGNORE = 1;

  /** {@code handle0} gives the smaller numbers meanings of its own. */
  private static final long LEAST_ADDRESS = 3;

  private AbortSignal() {}

  /** Does nothing if someone else handles or ignores the signal, or anywhere but on Linux. */
  public static void treatAsCrash(MethodHandles.Lookup lookup) {
    try {
      if (!isUnclaimed(MemoryLimit.read(Path.of("/proc/self/status")))) {
        return;
      }
      if (Runtime.version().feature() >= 22) {
        Class<?> sigaction = Class.forName(AbortSignal.class.getPackageName() + ".Sigaction");
        sigaction
            .getDeclaredMethod("copyHandlerOnce", MethodHandles.Lookup.class)
            .invoke(null, lookup);
      } else {
        copyHandler(lookup);
      }
    } catch (Throwable otherJdk) {
      // abort() then ends the JVM as it does without the agent.
    }
  }

  static boolean isUnclaimed(String status) {
    return status
            .lines()
            .filter(line -> line.startsWith("SigIgn:") || line.startsWith("SigCgt:"))
            .map(line -> Long.parseUnsignedLong(line.substring(line.length() - 2), 16))
            .filter(signals -> (signals & 1L << (SIGABRT - 1)) == 0)
            .count()
        == 2;
  }

  /**
   * With no foreign API, the handler cannot be set to run only once. The JVM ends its report with
   * an abort of its own, which enters the handler again until the JVM dies of SIGSEGV.
   */
  private static void copyHandler(MethodHandles.Lookup lookup) throws Throwable {
    MethodHandle swap =
        lookup.findStatic(
            Class.forName("jdk.internal.misc.Signal"),
            "handle0",
            MethodType.methodType(long.class, int.class, long.class));
    long handler = (long) swap.invoke(SIGXFSZ, IGNORE);
    if (handler >= 0) {
      swap.invoke(SIGXFSZ, handler);
    }
    if (handler >= LEAST_ADDRESS) {
      swap.invoke(SIGABRT, handler);
    }
  }
}
