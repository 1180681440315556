package dev.memwake.internal.search;

import dev.memwake.format.Frames;
import dev.memwake.format.HeldBy;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.stack.FrameRules;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * No search can see another thread's variables, so a list that only a running method has would look
 * lost. But a thread can see its own. Now and then, as it allocates, it notes the objects in the
 * variables of the program's methods. They are held weakly, and a search starts from them last.
 */
public final class LocalVariables {
  private static final int MOST_NOTES = 4096;
  private static final int MOST_OBJECTS = 64;
  private static final int MOST_FRAMES = 48;

  private final FrameRules rules;
  private final Map<List<Object>, List<Variable>> notes = new ConcurrentHashMap<>();

  private record Variable(String method, Reference<Object> value) {}

  /** The JDK's walker that shows variables is not public, and is set up on first use. */
  private static final class Live {
    static final StackWalker WALKER;
    static final MethodHandle LOCALS;

    static {
      try {
        MethodHandles.Lookup lookup = Objects.requireNonNull(UnsafeAccess.trustedLookup());
        Class<?> frame = Class.forName("java.lang.LiveStackFrame");
        MethodHandle walker =
            lookup.findStatic(frame, "getStackWalker", MethodType.methodType(StackWalker.class));
        WALKER = (StackWalker) walker.invokeExact();
        LOCALS = lookup.findVirtual(frame, "getLocals", MethodType.methodType(Object[].class));
      } catch (Throwable e) {
        throw new LinkageError("this JDK does not show a frame's variables", e);
      }
    }
  }

  public LocalVariables(FrameRules rules) {
    this.rules = rules;
  }

  /**
   * Notes the calling thread's variables, in place of those that it noted for this origin before.
   */
  public void note(Origin origin, Reference<Thread> thread) {
    if (notes.size() >= MOST_NOTES) {
      notes.values().removeIf(all -> all.stream().allMatch(each -> each.value().refersTo(null)));
    }
    List<Object> key = List.of(origin.id(), thread);
    if (notes.size() < MOST_NOTES || notes.containsKey(key)) {
      notes.put(key, read());
    }
  }

  /** The objects that running threads have noted. */
  public List<Roots.Start> starts() {
    List<Roots.Start> starts = new ArrayList<>();
    notes.forEach(
        (key, variables) -> {
          if (((Reference<?>) key.get(1)).get() instanceof Thread thread && thread.isAlive()) {
            addTo(starts, variables);
          }
        });
    return starts;
  }

  /** The objects in the calling thread's variables at this moment. */
  public List<Roots.Start> startsHere() {
    List<Roots.Start> starts = new ArrayList<>();
    addTo(starts, read());
    return starts;
  }

  /** Outer methods come first, since they hold what the inner ones were only given. */
  private static void addTo(List<Roots.Start> starts, List<Variable> variables) {
    for (int index = variables.size() - 1; index >= 0; index--) {
      Object value = variables.get(index).value().get();
      if (value != null) {
        String text = HeldBy.LOCAL + variables.get(index).method();
        starts.add(new Roots.Start(value, new ReferencePath(ReferencePath.Root.LOCAL, text)));
      }
    }
  }

  private List<Variable> read() {
    List<Variable> variables = new ArrayList<>();
    try {
      Live.WALKER
          .walk(
              frames ->
                  frames
                      .limit(MOST_FRAMES)
                      .filter(frame -> rules.isOwn(frame.getClassName()))
                      .toList())
          .forEach(frame -> readFrame(frame, variables));
    } catch (LinkageError otherJdk) {
      // The search then goes by what the thread is doing, as it does for any single block.
    }
    return variables;
  }

  private static void readFrame(StackWalker.StackFrame frame, List<Variable> variables) {
    String method = Frames.stable(frame.getClassName() + "." + frame.getMethodName());
    try {
      for (Object value : (Object[]) Live.LOCALS.invoke(frame)) {
        if (value != null && variables.size() < MOST_OBJECTS && mayHoldBlocks(value)) {
          variables.add(new Variable(method, new WeakReference<>(value)));
        }
      }
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }

  /** The walker wraps each primitive in a class of its own. */
  private static boolean mayHoldBlocks(Object value) {
    return !(value instanceof String || value instanceof Class)
        && !value.getClass().getName().startsWith("java.lang.LiveStackFrame");
  }
}
