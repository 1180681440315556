package dev.memwake.internal.stack;

import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A call stack without Memwake's own frames. {@link Stacks} interns them. */
public final class Stack {
  private final StackTraceElement[] frames;
  private final int site;
  private final Traits traits;
  private final int hash;

  /**
   * What the whole stack showed before it was cut to length.
   *
   * @param initializer a static initializer was running
   * @param pool the JDK, Memwake or a pooling library made the call for itself
   * @param wrapped what is born here lies inside an object that is tracked itself
   * @param cleaner the call came from a cleaner or a finalizer
   */
  public record Traits(boolean initializer, boolean pool, boolean wrapped, boolean cleaner) {
    /** Compared in place of the generated {@code equals}, which takes milliseconds to link. */
    private int bits() {
      return (initializer ? 1 : 0) | (pool ? 2 : 0) | (wrapped ? 4 : 0) | (cleaner ? 8 : 0);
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
    return frames.length == 0 ? "unknown" : method(frames[site]);
  }

  /** The site with its file and line. */
  public String siteFrame() {
    return frames.length == 0 ? "unknown" : format(frames[site]);
  }

  /** The class of the frame at a depth, where zero is the newest. Empty if there is none. */
  public String classAt(int depth) {
    return depth < frames.length ? frames[depth].getClassName() : "";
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

  /** Every frame, one a line, newest first. */
  public String text() {
    return join(0, "");
  }

  /** The frames from the site down, one a line, each after the indent. */
  public String textFromSite(String indent) {
    return join(site, indent);
  }

  int siteDepth() {
    return site;
  }

  Stack withSiteAt(int depth) {
    return depth == site ? this : new Stack(frames, depth, traits, hash);
  }

  Stack endingAtSite() {
    return new Stack(Arrays.copyOf(frames, Math.min(site + 1, frames.length)), site, traits);
  }

  StackTraceElement[] frames() {
    return frames;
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

  private String join(int first, String indent) {
    StringJoiner text = new StringJoiner("\n");
    for (int i = first; i < frames.length; i++) {
      text.add(indent + format(frames[i]));
    }
    return text.toString();
  }

  private static String method(StackTraceElement frame) {
    return frame.getClassName() + "." + frame.getMethodName();
  }

  /** Java's usual form, without the loader and module that {@code toString} puts first. */
  private static String format(StackTraceElement frame) {
    String place;
    if (frame.isNativeMethod()) {
      place = "Native Method";
    } else if (frame.getFileName() == null) {
      place = "Unknown Source";
    } else {
      place = frame.getFileName() + (frame.getLineNumber() < 0 ? "" : ":" + frame.getLineNumber());
    }
    return method(frame) + "(" + place + ")";
  }
}
