package dev.memwake.agent.hooks;

import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The retains, releases and touches of one reference-counted block. It keeps the first and the last
 * few, and counts the rest by place, so an unmatched retain shows even in a long life.
 */
public final class History {
  static final int FIRST_KEPT = 8;
  static final int LAST_KEPT = 12;
  static final int TALLIED_PLACES = 8;
  private static final int LONGEST_HINT = 120;

  /** Made with the first operation, since a hot block often has none. */
  private List<Operation> operations = List.of();

  private @Nullable Omitted omitted;
  private volatile @Nullable Operation lastOwn;

  private record Operation(long time, String action, int count, @Nullable String hint, Trace at) {
    String describe(Function<Stack, String> place) {
      return action
          + (hint == null ? "" : " \"" + hint + "\"")
          + (count < 0 ? "" : " to " + count)
          + (" by \"" + at.thread() + "\" at " + place.apply(at.stack()));
    }
  }

  private record Place(String action, Stack stack) {}

  private record Line(long time, String text) {}

  /** The operations that have dropped out of the middle. */
  private static final class Omitted {
    final Map<Place, Long> tallies = new LinkedHashMap<>();
    long operations;
    long lastTime;

    void add(Operation operation) {
      operations++;
      lastTime = operation.time();
      Place place = new Place(operation.action(), operation.at().stack());
      if (operation.count() >= 0
          && (tallies.size() < TALLIED_PLACES || tallies.containsKey(place))) {
        tallies.merge(place, 1L, Long::sum);
      }
    }

    String describe(Function<Stack, String> place) {
      Map<String, Long> byText = new LinkedHashMap<>();
      tallies.forEach(
          (key, times) ->
              byText.merge(key.action() + " at " + place.apply(key.stack()), times, Long::sum));
      StringBuilder text = new StringBuilder("... " + operations + " more");
      text.append(byText.isEmpty() ? "" : ", with");
      byText.forEach((what, times) -> text.append("\n... " + times + " x " + what));
      return text.toString();
    }
  }

  /**
   * Notes a change of the count.
   *
   * @param action such as {@code retain} or {@code release}
   * @param count the count after it
   */
  public void counted(String action, int count, Trace at) {
    add(new Operation(System.nanoTime(), action, Math.max(count, 0), null, at));
  }

  /** Notes that the block passed a place. The hint is cut to one short line. */
  public void touched(@Nullable String hint, Trace at) {
    add(new Operation(System.nanoTime(), "touch", -1, hint == null ? null : oneLine(hint), at));
  }

  /** Notes that a method of the program's was given the block. */
  public void handled(Trace at) {
    add(new Operation(System.nanoTime(), "handled", -1, null, at));
  }

  /** The last operation of any of these histories at which the program's own code was running. */
  public static @Nullable Trace lastHandled(List<History> histories) {
    return histories.stream()
        .flatMap(history -> Stream.ofNullable(history.lastOwn))
        .max(Comparator.comparingLong(Operation::time))
        .map(Operation::at)
        .orElse(null);
  }

  /**
   * The same for lives that had the same operations at the same lines, however often and in
   * whatever order. A library's own operations count only where the program took none, since they
   * vary with how data happened to arrive.
   */
  public static int idOf(List<History> histories) {
    Set<Place> places = new HashSet<>();
    histories.forEach(history -> history.addPlaces(places));
    boolean anyOwn = places.stream().anyMatch(place -> place.stack().traits().own());
    return places.stream()
        .filter(place -> !anyOwn || place.stack().traits().own())
        .map(place -> place.action() + " " + place.stack().siteFrame())
        .collect(Collectors.toSet())
        .hashCode();
  }

  /** One operation a line, oldest first, each with its site. Null if nothing has happened. */
  public @Nullable String describe() {
    return describe(List.of(this), Stack::siteFrame);
  }

  /** The same for several histories as one, with each stack named by the function. */
  public static @Nullable String describe(List<History> histories, Function<Stack, String> place) {
    List<Line> lines = new ArrayList<>();
    histories.forEach(history -> history.addLines(lines, place));
    lines.sort(Comparator.comparingLong(Line::time));
    return lines.isEmpty()
        ? null
        : lines.stream().map(Line::text).collect(Collectors.joining("\n"));
  }

  private synchronized void add(Operation operation) {
    if (operations.isEmpty()) {
      operations = new ArrayList<>(2);
    } else if (operations.size() == FIRST_KEPT + LAST_KEPT) {
      if (omitted == null) {
        omitted = new Omitted();
      }
      omitted.add(operations.remove(FIRST_KEPT));
    }
    operations.add(operation);
    if (operation.at().stack().traits().own()) {
      lastOwn = operation;
    }
  }

  private synchronized void addPlaces(Set<Place> places) {
    operations.forEach(
        operation -> places.add(new Place(operation.action(), operation.at().stack())));
    if (omitted != null) {
      places.addAll(omitted.tallies.keySet());
    }
  }

  private synchronized void addLines(List<Line> lines, Function<Stack, String> place) {
    for (int i = 0; i < operations.size(); i++) {
      if (i == FIRST_KEPT && omitted != null) {
        lines.add(new Line(omitted.lastTime, omitted.describe(place)));
      }
      lines.add(new Line(operations.get(i).time(), operations.get(i).describe(place)));
    }
  }

  private static String oneLine(String hint) {
    String cut = hint.length() > LONGEST_HINT ? hint.substring(0, LONGEST_HINT) + "..." : hint;
    return cut.replace('\n', ' ').replace('\r', ' ');
  }
}
