package dev.memwake.internal.stack;

import dev.memwake.format.Frames;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A call stack without Memwake's own frames. {@link Stacks} interns them. */
public final class Stack {
  /** That of the self-test's blocks, which no recording shows. */
  public static final Stack SELF_TEST =
      new Stack(
          new StackTraceElement[] {new StackTraceElement("Memwake", "selfTest", null, -1)},
          0,
          new Traits(false, false, false, false, false));

  /** That of the blocks that an attach found in the heap. They count as the program's own. */
  public static final Stack EARLIER =
      new Stack(new StackTraceElement[0], 0, new Traits(true, true, false, false, false));

  private final StackTraceElement[] frames;
  private final int site;
  private final Traits traits;
  private final int hash;

  /** Races on it are harmless, since each thread computes the same string. */
  private @Nullable String siteFrame;

  /**
   * What the stack showed before it was cut to length.
   *
   * @param own the site is in the program's own code
   * @param direct and that code called the JDK or an allocator itself, with no library between
   * @param initializer a static initializer was running
   * @param pool the JDK, Memwake or a pooling library made the call for itself
   * @param wrapped what is born here lies inside an object that is tracked itself
   */
  public record Traits(
      boolean own, boolean direct, boolean initializer, boolean pool, boolean wrapped) {
    /** Compared in place of the generated {@code equals}, which takes milliseconds to link. */
    private int bits() {
      return (initializer ? 1 : 0) | (pool ? 2 : 0) | (wrapped ? 4 : 0) | (own ? 8 : 0);
    }
  }

  Stack(StackTraceElement[] frames, int site, Traits traits) {
    this(frames, site, traits, Arrays.hashCode(frames));
  }

  private Stack(StackTraceElement[] frames, int site, Traits traits, int hash) {
    this.frames = frames;
    this.site = site;
    this.traits = traits;
    this.hash = hash;
  }

  public Traits traits() {
    return traits;
  }

  /** The method that a report blames, as {@code package.Class.method}. */
  public String site() {
    return frames.length == 0 ? noSite() : Frames.method(frames[site]);
  }

  /** The site with its file and line. */
  public String siteFrame() {
    String text = siteFrame;
    if (text == null) {
      text = frames.length == 0 ? noSite() : format(frames[site]);
      siteFrame = text;
    }
    return text;
  }

  /** Newest first. The list must not be changed. */
  public List<StackTraceElement> frames() {
    return Arrays.asList(frames);
  }

  /** The newest frame that is wanted, with its file and line. The site's, if none is. */
  public String firstFrame(Predicate<StackTraceElement> wanted) {
    StackTraceElement frame = newest(wanted);
    return frame == null ? siteFrame() : format(frame);
  }

  /** False if the stack ends at its site, as one that was cut short does. */
  public boolean hasCallers() {
    return site + 1 < frames.length;
  }

  /** Whether older frames may be missing. */
  public boolean mayBeCut() {
    return frames.length - site >= FrameRules.FRAMES_FROM_SITE;
  }

  /** The JDK and library frames that the site called, newest first. */
  public List<StackTraceElement> aboveSite() {
    return Arrays.asList(Arrays.copyOf(frames, site));
  }

  /** The newest frame that passes the test. */
  public @Nullable StackTraceElement newest(Predicate<StackTraceElement> wanted) {
    for (StackTraceElement frame : frames) {
      if (wanted.test(frame)) {
        return frame;
      }
    }
    return null;
  }

  /** The frame at a depth, where zero is the newest. */
  public @Nullable StackTraceElement frameAt(int depth) {
    return depth < frames.length ? frames[depth] : null;
  }

  /** The frames from the site down, one a line, each after the indent. */
  public String textFromSite(String indent) {
    StringJoiner text = new StringJoiner("\n");
    for (int i = site; i < frames.length; i++) {
      text.add(indent + format(frames[i]));
    }
    return text.toString();
  }

  public int siteDepth() {
    return site;
  }

  Stack withSiteAt(int depth) {
    return depth == site ? this : new Stack(frames, depth, traits, hash);
  }

  Stack endingAtSite() {
    return new Stack(Arrays.copyOf(frames, Math.min(site + 1, frames.length)), site, traits);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Stack that
        && Arrays.equals(frames, that.frames)
        && traits.bits() == that.traits.bits();
  }

  @Override
  public int hashCode() {
    return hash;
  }

  /** Java's usual form, without the loader and module that {@code toString} puts first. */
  public static String format(StackTraceElement frame) {
    return Frames.format(frame);
  }

  private String noSite() {
    return this == EARLIER ? Frames.BEFORE_THE_ATTACH : "unknown";
  }
}
