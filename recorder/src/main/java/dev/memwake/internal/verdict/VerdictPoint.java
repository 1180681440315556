package dev.memwake.internal.verdict;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * When blocks are judged. The rules are the same at each point, but not the means of learning the
 * facts.
 *
 * @param ended whether the program or the test is over. Only then may a collection be asked for.
 * @param quiet how long a suspect may take to be released, while other threads are at work
 * @param longestWait for releases that keep coming
 * @param searchLimit for each search, where someone is kept waiting by it
 * @param test what a test that has ended still has, such as its instance; null at other points
 * @param closing what the test's framework is about to close
 */
public record VerdictPoint(
    boolean ended,
    Duration quiet,
    Duration longestWait,
    @Nullable Duration searchLimit,
    @Nullable List<Object> test,
    List<Object> closing) {
  public static final VerdictPoint EXIT =
      new VerdictPoint(true, Duration.ofSeconds(1), Duration.ofSeconds(3), null, null, List.of());

  public static final VerdictPoint DUMP =
      new VerdictPoint(false, Duration.ofMillis(300), Duration.ofSeconds(1), null, null, List.of());

  public static VerdictPoint endOfTest(Duration patience, List<Object> test, List<Object> closing) {
    return new VerdictPoint(true, patience, patience, null, test, closing);
  }

  public VerdictPoint within(Duration limit) {
    return new VerdictPoint(ended, quiet, longestWait, limit, test, closing);
  }

  boolean isTest() {
    return test != null;
  }
}
