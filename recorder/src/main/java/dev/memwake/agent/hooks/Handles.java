package dev.memwake.agent.hooks;

import dev.memwake.format.Cause;
import dev.memwake.format.Code;
import dev.memwake.format.HeldBy;
import dev.memwake.internal.ledger.Birth;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Evidence;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.ledger.Trace;
import dev.memwake.internal.stack.Stack;
import java.lang.ref.Reference;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The life cycle of objects that must be closed. A released one stays a zombie for as long as the
 * program can reach it, and needs no quarantine, since nothing recycles it.
 */
public final class Handles<E extends Entry> {
  private final SourceContext context;
  private final Ledger ledger;
  private final ObjectTable<E> entries = new ObjectTable<>();
  private volatile boolean inUse;

  public Handles(SourceContext context) {
    this.context = context;
    this.ledger = context.ledger();
  }

  /**
   * Notes the birth of an object, from inside an advice. The site is the caller of its
   * constructors. Returns null if it is not to be tracked.
   *
   * @param judge tells from the stack who is to release it
   */
  public @Nullable Birth birth(Object object, long size, Function<Stack, Ownership> judge) {
    Class<?> type = object.getClass();
    return birth(object, size, frame -> constructs(frame, type), judge);
  }

  /** The same, for an object whose site is the caller of the frames that are making it. */
  public @Nullable Birth birth(
      Object object,
      long size,
      Predicate<StackTraceElement> making,
      Function<Stack, Ownership> judge) {
    float weight = context.births().pick(object, size);
    if (weight == 0) {
      return null;
    }
    Class<?> type = object.getClass();
    Stack stack =
        context
            .stacks()
            .rules()
            .blameCaller(context.stacks().atBirth(context.thread(), size), making);
    return context
        .births()
        .birth(BlockType.object(context.source(), type, judge.apply(stack)), size, weight, stack);
  }

  /** Makes the entry live. It is a leak if the object is collected before its release. */
  public void admit(Object object, E entry) {
    ledger.admit(entry);
    ledger.watch(entry, object);
    attach(object, entry);
  }

  /** The same for an object that was just made. The result makes it unknown again. */
  public Runnable admitNew(Object object, E entry) {
    ledger.admit(entry);
    ledger.watch(entry, object);
    noteUse(entry);
    return entries.add(object, entry);
  }

  /** Ties an object to an entry whose life the source follows in another way. */
  public void attach(Object object, E entry) {
    noteUse(entry);
    entries.put(object, entry);
  }

  private void noteUse(E entry) {
    if (!inUse) {
      inUse = true;
    }
    if (entry.hasCleaner() && entry.origin().needsRelease()) {
      context.tracking.endingThreads().add(entry);
    }
  }

  public @Nullable E entryOf(Object object) {
    return inUse ? entries.get(object) : null;
  }

  public boolean isTracked(Object object) {
    return entryOf(object) != null;
  }

  /**
   * As {@link #entryOf}, from a hook in a method that the program is calling. A live handle is then
   * in use.
   */
  public @Nullable E entryAtCall(Object object) {
    E entry = entryOf(object);
    if (entry != null && entry.isLive()) {
      entry.noteUse();
    }
    return entry;
  }

  public boolean isZombie(Object object) {
    E entry = entryAtCall(object);
    return entry != null && !entry.isLive();
  }

  /** Makes a zombie of the object, and returns its entry. A second release does nothing. */
  public @Nullable E release(Object object) {
    try {
      E entry = entryOf(object);
      if (entry != null && entry.isLive()) {
        // A source with no tags walks at each birth, and would never have the line of a release.
        Trace at =
            entry.origin().stack().wasWalked()
                ? context.stacks().atUse(entry)
                : context.stacks().atFree(entry);
        if (entry.origin().needsRelease() && isOwnFinalizer(object, at)) {
          ledger.reportLeak(entry, Cause.CLEANER, null, HeldBy.NOTHING);
        }
        ledger.release(entry, at);
        return entry;
      }
      return null;
    } finally {
      // Without the fence the object could be collected, and called a leak, during its release.
      Reference.reachabilityFence(object);
    }
  }

  /** Ends an object's life and makes no zombie of it: it was never, or is no longer, the user's. */
  public void forget(Object object) {
    try {
      E entry = inUse ? entries.remove(object) : null;
      if (entry != null) {
        ledger.writeOff(entry);
      }
    } finally {
      Reference.reachabilityFence(object);
    }
  }

  /** Reports the library's method that the program is calling now as a call on this zombie. */
  public void reportCall(Object zombie) {
    E entry = entryOf(zombie);
    if (entry != null) {
      reportCall(zombie, entry, ledger.here());
    }
  }

  /** Reports a call that led from the site to this zombie. */
  public void reportCall(Object zombie, Entry entry, Trace at) {
    Class<?> type = zombie.getClass();
    Evidence.Call call = Evidence.Call.on(zombie, type.getName(), calledMethod(type, at.stack()));
    context.report(Fault.zombieCall(entry, call, at));
  }

  /** The newest frame that is not one of the constructors of an object of this class. */
  public static @Nullable StackTraceElement makerOf(Class<?> type, Stack stack) {
    return stack.newest(frame -> !constructs(frame, type));
  }

  /** Whether the frame is one of the constructors of an object of this class. */
  public static boolean constructs(StackTraceElement frame, Class<?> type) {
    return frame.getMethodName().equals("<init>") && extendsClass(type, frame.getClassName());
  }

  /** Whether the class, or one that it extends, has this name. */
  public static boolean extendsClass(Class<?> type, String name) {
    Class<?> ancestor = type;
    while (ancestor != null && !ancestor.getName().equals(name)) {
      ancestor = ancestor.getSuperclass();
    }
    return ancestor != null;
  }

  /** A finalizer of the program's that closes what it holds is no leak, but the object's own is. */
  private boolean isOwnFinalizer(Object object, Trace at) {
    return at.isByCleaner()
        && at.stack()
                .newest(
                    frame ->
                        frame.getMethodName().equals("finalize")
                            && (extendsClass(object.getClass(), frame.getClassName())
                                || context.stacks().rules().codeOf(frame) == Code.ALLOCATOR))
            != null;
  }

  /** The outermost of the object's own methods, or else the one that the site gave it to. */
  private static String calledMethod(Class<?> type, Stack stack) {
    List<StackTraceElement> frames = stack.aboveSite();
    for (int depth = frames.size() - 1; depth >= 0; depth--) {
      if (extendsClass(type, frames.get(depth).getClassName())) {
        return frames.get(depth).getMethodName();
      }
    }
    StackTraceElement called = stack.frameAt(Math.max(0, frames.size() - 1));
    return called == null ? "unknown" : called.getClassName() + "." + called.getMethodName();
  }
}
