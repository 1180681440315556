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

  /** That of a step which a library took with a hot block. */
  public static final Stack NOT_TAKEN =
      new Stack(
          new StackTraceElement[0], 0, new Traits(false, false, false, false, false), Detail.LINE);

  private final StackTraceElement[] frames;
  private final int site;
  private final Traits traits;
  private final Detail detail;
  private final int hash;

  /** The same frames for a hot block if this stack is a cold one's, and the other way round. */
  private volatile @Nullable Stack twin;

  /** Races on it are harmless, since each thread computes the same string. */
  private @Nullable String siteFrame;

  /** How much is known of the life of a block that is born at a stack. */
  private enum Detail {
    /** Every step has its whole stack. */
    WHOLE,
    /** Its birth has, but the line is hot. */
    BIRTH,
    /** The line is hot, and its callers were not taken. */
    LINE
  }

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
    /** Whether both say the same of who is to release a block. */
    boolean hasOwnerOf(Traits other) {
      return pool == other.pool && wrapped == other.wrapped;
    }

    private Traits and(Traits other) {
      return new Traits(own && other.own, direct && other.direct, initializer, pool, wrapped);
    }

    /** Compared in place of the generated {@code equals}, which takes milliseconds to link. */
    private int bits() {
      return (initializer ? 1 : 0)
          | (pool ? 2 : 0)
          | (wrapped ? 4 : 0)
          | (own ? 8 : 0)
          | (direct ? 16 : 0);
    }
  }

  Stack(StackTraceElement[] frames, int site, Traits traits) {
    this(frames, site, traits, Detail.WHOLE);
  }

  private Stack(StackTraceElement[] frames, int site, Traits traits, Detail detail) {
    this.frames = frames;
    this.site = site;
    this.traits = traits;
    this.detail = detail;
    this.hash = Arrays.hashCode(frames);
  }

  private Stack(Stack other, int site, Detail detail) {
    this.frames = other.frames;
    this.site = site;
    this.traits = other.traits;
    this.detail = detail;
    this.hash = other.hash;
  }

  /** Whether a block that is born here goes without some of its stacks. */
  public boolean isHot() {
    return detail != Detail.WHOLE;
  }

  /** False if no walk was made, so that only the site and the frames above it are known. */
  public boolean wasWalked() {
    return detail != Detail.LINE;
  }

  /** Equal for the hot and the cold blocks from one whole stack. */
  public Stack withoutHeat() {
    return detail == Detail.BIRTH ? twin() : this;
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
    return !wasWalked() || frames.length - site >= FrameRules.FRAMES_FROM_SITE;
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
    if (!wasWalked()) {
      text.add(indent + Frames.NOT_TAKEN);
    }
    return text.toString();
  }

  public int siteDepth() {
    return site;
  }

  Stack withSiteAt(int depth) {
    return depth == site ? this : new Stack(this, depth, detail);
  }

  /** This whole stack, as that of a block whose later steps go without theirs. */
  public Stack withHeat() {
    return detail == Detail.WHOLE ? twin() : this;
  }

  /**
   * The frame at a depth as a site, with no callers. Null if an earlier such stack has another
   * frame there. It keeps only the newer frames and the traits that both have.
   */
  @Nullable Stack lineAt(int depth, @Nullable Stack earlier) {
    Stack other = earlier == null ? this : earlier;
    int otherDepth = earlier == null ? depth : earlier.site;
    if (!frames[depth].equals(other.frames[otherDepth]) || !traits.hasOwnerOf(other.traits)) {
      return null;
    }
    int above = 0;
    while (above < Math.min(depth, otherDepth)
        && frames[depth - above - 1].equals(other.frames[otherDepth - above - 1])) {
      above++;
    }
    return new Stack(
        Arrays.copyOfRange(frames, depth - above, depth + 1),
        above,
        traits.and(other.traits),
        Detail.LINE);
  }

  private Stack twin() {
    Stack known = twin;
    if (known == null) {
      known = new Stack(this, site, Detail.BIRTH);
      known.twin = this;
      twin = known;
    }
    return known;
  }

  Stack endingAtSite() {
    return new Stack(Arrays.copyOf(frames, Math.min(site + 1, frames.length)), site, traits);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Stack that
        && Arrays.equals(frames, that.frames)
        && traits.bits() == that.traits.bits()
        && detail == that.detail;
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
