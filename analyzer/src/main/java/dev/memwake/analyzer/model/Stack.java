package dev.memwake.analyzer.model;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Frames in Java's usual form, newest first. A stack starts at its site's frame; one from
 * async-profiler keeps the frames above that, since its native frames are the point.
 *
 * @param via the JDK or library frame that the site called, if it was cut off
 */
public record Stack(List<String> frames, @Nullable String via) {
  public static final Stack EMPTY = new Stack(List.of(), null);

  /** Parses the recorder's text. Without a site, it starts at the first frame that may be one. */
  public static Stack parse(@Nullable String text, @Nullable String site) {
    if (text == null || text.isBlank()) {
      return EMPTY;
    }
    List<String> all = text.lines().map(String::intern).toList();
    int first = site == null ? -1 : indexOf(all, frame -> Frames.method(frame).equals(site));
    if (first < 0) {
      first = Math.max(0, indexOf(all, Frames::isApplication));
    }
    return new Stack(
        List.copyOf(all.subList(first, all.size())), first == 0 ? null : all.get(first - 1));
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
