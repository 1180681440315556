package dev.memwake.internal.stack;

import org.jspecify.annotations.Nullable;

/**
 * One instruction that calls an allocator. Code that knows it is under this call knows its line,
 * and so needs no walk of the stack. The line is learned from walks, and each later walk checks it.
 */
public final class TaggedCall {
  private final Stacks stacks;
  private final String className;
  private final String method;

  /** What every walk had in common, down to the site. Null if none was made, or one disagreed. */
  private volatile @Nullable Stack line;

  private boolean unreliable;
  private @Nullable Stack lastWalked;
  private int walks;

  public TaggedCall(Stacks stacks, String className, String method) {
    this.stacks = stacks;
    this.className = className;
    this.method = method;
  }

  /** The stack of a block that is born under this call. */
  public Stack atBirth() {
    Stack known = line;
    return known != null && known.heat().sparesNextBlock() ? known : learn(stacks.capture());
  }

  /** The stack of a later step of a hot block. A call that is seldom made gets a whole one. */
  public Stack atLaterStep() {
    Stack known = line;
    return known != null && walks >= Heat.FIRST_RELEASES ? known : learn(stacks.capture());
  }

  /** Takes note of a whole stack from under this call, and returns it. */
  public Stack learn(Stack walked) {
    if (walks < Heat.FIRST_RELEASES) {
      walks++;
    }
    if (walked != lastWalked && !walked.traits().initializer()) {
      compare(walked);
    }
    return walked;
  }

  private synchronized void compare(Stack walked) {
    Stack known = line;
    StackTraceElement site = walked.frameAt(walked.siteDepth());
    unreliable |=
        site == null
            || !site.getClassName().equals(className)
            || !site.getMethodName().equals(method)
            || (known != null && !known.isAtTheLineOf(walked));
    line = unreliable ? null : stacks.intern((known == null ? walked : known).sharedWith(walked));
    lastWalked = walked;
  }
}
