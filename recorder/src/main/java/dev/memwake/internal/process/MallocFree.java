package dev.memwake.internal.process;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Asks glibc how much freed memory it keeps, and how much it has in all. It locks each arena while
 * it counts, which is slow once that is fragmented, so questions are spaced by how long the last
 * ones took.
 */
public final class MallocFree {
  private static final int PAUSE_PER_NANO_SPENT = 200;

  /** JDK 17 answers only within {@code VM.info}. That takes milliseconds, so it needs a reason. */
  private static final long MOVE_WORTH_ASKING = 24 << 20;

  /**
   * Any JVM mallocs more than this. If glibc has less, another allocator such as jemalloc does the
   * work, and glibc's answer says nothing of the process.
   */
  private static final long LEAST_IN_GLIBC = 1 << 20;

  private static final Pattern XML_SYSTEM =
      Pattern.compile("<system type=\"current\" size=\"(\\d{1,18})\"");

  private static final Pattern XML_MAPPED =
      Pattern.compile("<total type=\"mmap\" count=\"\\d+\" size=\"(\\d{1,18})\"");

  private static final Pattern XML_TOTAL =
      Pattern.compile("<total type=\"(?:fast|rest)\" count=\"\\d+\" size=\"(\\d{1,18})\"");

  /** An old glibc counts in 32 bits, and the JVM then adds a warning to the line. */
  private static final Pattern INFO_LINE =
      Pattern.compile("(?m)^C-Heap outstanding allocations: (\\d{1,15})K, retained: (\\d{1,15})K$");

  private final Jvm jvm;
  private boolean hasOwnCommand = true;
  private boolean answered;
  private long nextDue = System.nanoTime();
  private long spentBefore;
  private long anonymousWhenAsked = -1;

  /**
   * What glibc answers.
   *
   * @param total its heaps and the large blocks that it has mapped one by one, resident or not
   */
  public record Sizes(long free, long total) {}

  public MallocFree(Jvm jvm) {
    this.jvm = jvm;
  }

  /**
   * The sizes, if it is time to ask and there is an answer.
   *
   * @param anonymous the resident bytes that malloc's memory is part of
   * @param last whether the recording is ending, so that an earlier answer must not stand
   */
  public Optional<Sizes> measure(long anonymous, boolean last) {
    if (anonymousWhenAsked < 0) {
      anonymousWhenAsked = anonymous;
    }
    long start = System.nanoTime();
    boolean worthIt =
        hasOwnCommand || Math.abs(anonymous - anonymousWhenAsked) >= MOVE_WORTH_ASKING;
    if (!(last && answered) && !(worthIt && start - nextDue >= 0)) {
      return Optional.empty();
    }
    Optional<Sizes> sizes = ask();
    answered |= sizes.isPresent();
    anonymousWhenAsked = anonymous;
    // One slow answer may mean only that this thread was kept waiting.
    long spent = System.nanoTime() - start;
    nextDue = start + PAUSE_PER_NANO_SPENT * Math.min(spent, spentBefore);
    spentBefore = spent;
    return sizes;
  }

  private Optional<Sizes> ask() {
    if (!hasOwnCommand) {
      return inVmInfo(jvm.run("VM.info").orElse(""));
    }
    Optional<String> xml = jvm.run("System.native_heap_info");
    hasOwnCommand = xml.isPresent() || answered;
    return inXml(xml.orElse(""));
  }

  /** The totals of the process follow those of the last arena. */
  static Optional<Sizes> inXml(String mallocInfo) {
    String totals = mallocInfo.substring(Math.max(0, mallocInfo.lastIndexOf("</heap>")));
    return sum(XML_SYSTEM, totals) < LEAST_IN_GLIBC
        ? Optional.empty()
        : Optional.of(
            new Sizes(sum(XML_TOTAL, totals), sum(XML_SYSTEM, totals) + sum(XML_MAPPED, totals)));
  }

  static Optional<Sizes> inVmInfo(String info) {
    Matcher line = INFO_LINE.matcher(info);
    long inUse = line.find() ? Long.parseLong(line.group(1)) << 10 : 0;
    if (inUse < LEAST_IN_GLIBC) {
      return Optional.empty();
    }
    long free = Long.parseLong(line.group(2)) << 10;
    return Optional.of(new Sizes(free, inUse + free));
  }

  private static long sum(Pattern figure, String text) {
    return figure.matcher(text).results().mapToLong(each -> Long.parseLong(each.group(1))).sum();
  }
}
