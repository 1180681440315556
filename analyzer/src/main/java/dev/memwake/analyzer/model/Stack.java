package dev.memwake.analyzer.model;

import dev.memwake.format.Frames;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Frames in Java's usual form, newest first. A stack starts at its site's frame; one from
 * async-profiler keeps the frames above that, since its native frames are the point.
 *
 * @param above the JDK and library frames that were cut off, newest first
 */
public record Stack(List<String> frames, List<String> above) {
  public static final Stack EMPTY = new Stack(List.of());

  public Stack(List<String> frames) {
    this(frames, List.of());
  }

  /** Parses the recorder's text. Without a site, it starts at the first frame that may be one. */
  public static Stack parse(@Nullable String text, @Nullable String site) {
    if (text == null || text.isBlank()) {
      return EMPTY;
    }
    List<String> all = text.lines().map(String::intern).toList();
    int first = site == null ? -1 : indexOf(all, frame -> Frames.method(frame).equals(site));
    if (first < 0) {
      first = KnownCode.WITHOUT_PACKAGES.siteIn(all);
    }
    return new Stack(
        List.copyOf(all.subList(first, all.size())), List.copyOf(all.subList(0, first)));
  }

  /** False if a hot line went without its callers, or without this stack altogether. */
  public boolean wasTaken() {
    return frames.isEmpty() || !frames.get(frames.size() - 1).equals(Frames.NOT_TAKEN);
  }

  /** The frame that the site called, if it was cut off. */
  public @Nullable String via() {
    return above.isEmpty() ? null : above.get(above.size() - 1);
  }

  /** Every frame that was recorded. */
  public List<String> whole() {
    return Stream.concat(above.stream(), frames.stream()).toList();
  }

  /** Stacks that read the same are the same, whichever way a library went on inside. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Stack that
        && frames.equals(that.frames)
        && Objects.equals(via(), that.via());
  }

  @Override
  public int hashCode() {
    return frames.hashCode();
  }

  /** The site with its file and line, or the site alone if no frame is in it. */
  public String locate(String site) {
    int index = indexOf(frames, frame -> Frames.method(frame).equals(site));
    return index < 0 ? site : frames.get(index);
  }

  private static int indexOf(List<String> frames, Predicate<String> wanted) {
    return IntStream.range(0, frames.size())
        .filter(i -> wanted.test(frames.get(i)))
        .findFirst()
        .orElse(-1);
  }
}
