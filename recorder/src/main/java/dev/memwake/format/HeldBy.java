package dev.memwake.format;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The path from a root to a block, such as {@code static app.Cache.PAGES}, {@code in a
 * java.util.HashMap}, {@code app.Page.address}. It never shows a key or a value.
 *
 * @param steps root first, or none if nothing holds the block
 */
public record HeldBy(List<String> steps) {
  public static final HeldBy NOTHING = new HeldBy(List.of());

  public static final String STATIC = "static ";
  public static final String LOCAL = "a local variable of ";
  public static final String ELEMENT = "in a ";

  public static final String THREAD = "a running thread";

  /** It follows a field that refers to an array. */
  public static final String ELEMENTS = "[]";

  /** Holders that keep memory in a way that surprises people, and what to do about each. */
  private static final List<Trap> TRAPS =
      List.of(
          new Trap(
              "sun\\.nio\\.ch\\.Util\\$BufferCache\\.",
              "NIO copies a heap buffer through a direct one, and each thread keeps the largest"
                  + " that it has used. Bound them with -Djdk.nio.maxCachedBufferSize=262144, or"
                  + " read and write in smaller pieces."),
          new Trap(
              "\\.channel\\.ChannelOutboundBuffer\\.",
              "These wait to be sent, since the program writes faster than the peer reads or does"
                  + " not flush. Write only while channel.isWritable(), and go on in"
                  + " channelWritabilityChanged."),
          new Trap(
              "^static .*(\n(?!in a ).*[^\\]])*\\.ArenaImpl\\.session$",
              "An arena frees nothing until it is closed or, if it is automatic, unreachable. One"
                  + " in a static field never is. Give each piece of work an arena of its own."));

  private record Trap(Pattern path, String advice) {
    Trap(String path, String advice) {
      this(Pattern.compile(path), advice);
    }
  }

  /** Reads an event's field, which has one step a line. */
  public static HeldBy parse(String text) {
    return new HeldBy(text.lines().toList());
  }

  public String text() {
    return String.join("\n", steps);
  }

  public boolean isLost() {
    return steps.isEmpty();
  }

  /** Whether a search saw the whole path, rather than a variable that the program once had. */
  public boolean isProven() {
    return !isLost() && !steps.get(0).startsWith(LOCAL);
  }

  /** What to do, if the holder is a known trap. */
  public Optional<String> trap() {
    return TRAPS.stream()
        .filter(trap -> trap.path().matcher(text()).find())
        .map(Trap::advice)
        .findFirst();
  }

  /** A heading and one indented line for each step, as reports and failed tests show it. */
  public List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add(isLost() ? "held by nothing: it is lost" : "held by");
    steps.forEach(step -> lines.add((lines.size() == 1 ? "  " : "  -> ") + step));
    return lines;
  }

  /** A step as a plain {@code package.Class.field}. */
  static String fieldOf(String step) {
    return step.replace(STATIC, "").replace(LOCAL, "").replace(ELEMENT, "").replace(ELEMENTS, "");
  }
}
