package dev.memwake.internal.hot;

import dev.memwake.internal.stack.Stack;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One instruction that calls an allocator. Code that knows it is under this call knows its line,
 * and so needs no walk of the stack. The line is learned from walks, and each later walk checks it.
 *
 * <p>In the program's own code that line is the site. In a library it stands in for the site, which
 * only a walk can find.
 */
public final class TaggedCall {
  private static final int CHECKED_SLOTS = 16;

  private final HotLines lines;
  private final String className;
  private final String method;

  /** Null if no walk was made, or one disagreed. */
  private volatile @Nullable Line line;

  /** A lossy cache of the stacks that have been compared with the line. */
  private @Nullable Stack @Nullable [] checked;

  private boolean unreliable;
  private int walks;

  /** The stack is what every walk had in common, down to this call. */
  private record Line(Stack stack, Heat heat) {}

  public TaggedCall(HotLines lines, String className, String method) {
    this.lines = lines;
    this.className = className;
    this.method = method;
  }

  /** The stack of a block that is born under this call. */
  public Stack atBirth(long size) {
    Line known = line;
    if (known != null && known.heat().sparesNextBlock(size)) {
      return known.stack();
    }
    Stack walked = learn(lines.stacks().capture());
    return known == null ? lines.forNextBlock(walked, size) : walked;
  }

  /** The stack of a later step of a hot block. A call that is seldom made gets a whole one. */
  public Stack atLaterStep() {
    Line known = line;
    return known != null && walks >= Heat.FIRST_RELEASES
        ? known.stack()
        : learn(lines.stacks().capture());
  }

  /** Takes note of a whole stack from under this call, and returns it. */
  public Stack learn(Stack walked) {
    if (walks < Heat.FIRST_RELEASES) {
      walks++;
    }
    @Nullable Stack[] known = checked;
    boolean isNew = known == null || known[slotOf(walked)] != walked;
    if (isNew && !unreliable && !walked.traits().initializer()) {
      compare(walked);
    }
    return walked;
  }

  private synchronized void compare(Stack walked) {
    Line known = line;
    int depth = depthIn(walked);
    // A site that is newer than this call could differ from one block to the next.
    Stack shared =
        unreliable || depth < 0 || depth > walked.siteDepth()
            ? null
            : lines.stacks().lineAt(walked, depth, known == null ? null : known.stack());
    Heat heat = shared == null ? null : lines.heatOf(shared);
    if (shared == null || heat == null) {
      unreliable = true;
      line = null;
      return;
    }
    if (depth < walked.siteDepth()) {
      lines.share(walked, heat);
    }
    line = new Line(shared, heat);
    @Nullable Stack[] slots = checked == null ? new Stack[CHECKED_SLOTS] : checked;
    slots[slotOf(walked)] = walked;
    checked = slots;
  }

  private int depthIn(Stack walked) {
    List<StackTraceElement> frames = walked.frames();
    for (int depth = 0; depth < frames.size(); depth++) {
      StackTraceElement frame = frames.get(depth);
      if (frame.getMethodName().equals(method) && frame.getClassName().equals(className)) {
        return depth;
      }
    }
    return -1;
  }

  private static int slotOf(Stack stack) {
    return stack.hashCode() & (CHECKED_SLOTS - 1);
  }
}
