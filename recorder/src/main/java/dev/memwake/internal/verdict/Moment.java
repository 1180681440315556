package dev.memwake.internal.verdict;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * When blocks are judged. The rule is the same at each, but not the means of learning the facts.
 *
 * @param ended whether the program or the test is over. Only then may a collection be asked for.
 * @param quiet how long a suspect may take to be released, while other threads are at work
 * @param test what a test that has ended still has, such as its instance; null at other moments
 * @param closing what its framework is about to close
 */
public record Moment(
    boolean ended,
    Duration quiet,
    Duration limit,
    @Nullable List<Object> test,
    List<Object> closing) {
  public static final Moment EXIT =
      new Moment(true, Duration.ofSeconds(1), Duration.ofSeconds(3), null, List.of());

  /** JFR's lock is held meanwhile, so the wait is short. */
  public static final Moment DUMP =
      new Moment(false, Duration.ofMillis(300), Duration.ofSeconds(1), null, List.of());

  public static Moment endOfTest(Duration patience, List<Object> test, List<Object> closing) {
    return new Moment(true, patience, patience, test, closing);
  }
}
