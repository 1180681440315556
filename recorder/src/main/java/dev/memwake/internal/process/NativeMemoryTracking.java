package dev.memwake.internal.process;

import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the JVM's Native Memory Tracking now and then, if the user has turned that on. */
public final class NativeMemoryTracking {
  private static final long SHORTEST_PAUSE = TimeUnit.SECONDS.toNanos(2);
  private static final int PAUSE_PER_NANO_SPENT = 200;

  private static final Pattern CATEGORY =
      Pattern.compile("(?m)^- +(\\w[\\w ]*) \\(reserved=\\d+KB, committed=(\\d{1,15})KB");

  private final Jvm jvm;
  private boolean on = true;
  private long nextDue = System.nanoTime();

  public NativeMemoryTracking(Jvm jvm) {
    this.jvm = jvm;
  }

  /** The committed bytes as lines of {@code category=bytes}, if it is time to ask and it is on. */
  public @Nullable String measure() {
    long start = System.nanoTime();
    if (!on || start - nextDue < 0) {
      return null;
    }
    String categories = categoriesIn(jvm.run("VM.native_memory summary scale=KB").orElse(""));
    nextDue = start + Math.max(SHORTEST_PAUSE, PAUSE_PER_NANO_SPENT * (System.nanoTime() - start));
    on = !categories.isEmpty();
    return on ? categories : null;
  }

  static String categoriesIn(String summary) {
    return CATEGORY
        .matcher(summary)
        .results()
        .map(each -> each.group(1) + "=" + (Long.parseLong(each.group(2)) << 10))
        .collect(Collectors.joining("\n"));
  }
}
