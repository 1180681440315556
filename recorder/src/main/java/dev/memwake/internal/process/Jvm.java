package dev.memwake.internal.process;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the JVM can say of its own memory. An answer is empty if this JVM lacks the module or the
 * command that gives it.
 */
public final class Jvm {
  private static final String INSIDE = "com.sun.management.internal.";

  private final MethodHandles.Lookup lookup;
  private @Nullable MethodHandle execute;

  /** The lookup must reach the JDK's private members. Nothing is loaded until it is needed. */
  public Jvm(MethodHandles.Lookup lookup) {
    this.lookup = lookup;
  }

  /** The addresses that are reserved for the heap. ZGC states none. */
  public Mappings.Range heapRange() {
    return heapRangeIn(run("GC.heap_info").orElse(""));
  }

  public OptionalLong metaspaceAndCode() {
    try {
      return OptionalLong.of(
          ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getCommitted());
    } catch (RuntimeException | LinkageError absent) {
      return OptionalLong.empty();
    }
  }

  /** The size of Flight Recorder's global buffers, which is its {@code memorysize}. */
  public OptionalLong jfrBuffers() {
    try {
      Class<?> options = Class.forName("jdk.jfr.internal.Options");
      MethodType type = MethodType.methodType(long.class);
      return OptionalLong.of((long) lookup.findStatic(options, "getMemorySize", type).invoke());
    } catch (Throwable absent) {
      return OptionalLong.empty();
    }
  }

  /**
   * Runs a command as {@code jcmd} would. The public way is through the platform's MBean server,
   * but to start that fixes the log manager and the server's builder before the program has chosen.
   */
  Optional<String> run(String command) {
    try {
      MethodHandle known = execute;
      if (known == null) {
        known = link();
        execute = known;
      }
      return Optional.ofNullable((String) known.invoke(command));
    } catch (Throwable absent) {
      return Optional.empty();
    }
  }

  /** Each collector words it differently, but all put the bounds of their spaces in brackets. */
  static Mappings.Range heapRangeIn(String heapInfo) {
    LongSummaryStatistics bounds = new LongSummaryStatistics();
    Matcher space =
        Pattern.compile("\\[0x(\\p{XDigit}+),[^)\\]\\n]*0x(\\p{XDigit}+)[)\\]]").matcher(heapInfo);
    while (space.find()) {
      bounds.accept(Long.parseUnsignedLong(space.group(1), 16));
      bounds.accept(Long.parseUnsignedLong(space.group(2), 16));
    }
    return bounds.getCount() == 0
        ? Mappings.Range.NONE
        : new Mappings.Range(bounds.getMin(), bounds.getMax());
  }

  private MethodHandle link() throws Throwable {
    Class.forName(INSIDE + "PlatformMBeanProviderImpl"); // loads the native library
    Class<?> commands = Class.forName(INSIDE + "DiagnosticCommandImpl");
    Object bean =
        lookup.unreflect(commands.getDeclaredMethod("getDiagnosticCommandMBean")).invoke();
    return lookup
        .unreflect(commands.getDeclaredMethod("executeDiagnosticCommand", String.class))
        .bindTo(Objects.requireNonNull(bean));
  }
}
