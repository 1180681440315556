package dev.memwake.internal.stack;

import dev.memwake.format.Packages;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Captures stacks and interns them, so that a block pays one reference for each of its stacks. */
public final class Stacks {
  private static final int RECENT_SLOTS = 1 << 15;

  private final Probe prototype = new Probe();
  private final FrameRules rules;
  private final Map<Stack, Stack> stacks = new ConcurrentHashMap<>();
  private final Map<StackTraceElement, StackTraceElement> frames = new ConcurrentHashMap<>();

  private final List<Consumer<UnloadedClasses>> unloadWatchers = new CopyOnWriteArrayList<>();
  private final int limit;

  /** A lossy cache. Races on it are harmless, since its entries are immutable. */
  private final @Nullable Recent[] recent = new Recent[RECENT_SLOTS];

  private volatile @Nullable ToLongFunction<Throwable> fingerprinter;

  private record Recent(long fingerprint, Stack stack) {}

  /** Past {@code limit} distinct stacks, a new one keeps its site but not the site's callers. */
  public Stacks(int limit, Packages own) {

    this.rules = new FrameRules(new OwnCode(own));
    this.limit = limit;
  }

  public FrameRules rules() {
    return rules;
  }

  /**
   * Decoding a stack costs five times as much as walking it. Given a way to tell undecoded stacks
   * apart, each is decoded only once.
   */
  public void recognizeBy(ToLongFunction<Throwable> fingerprinter) {
    this.fingerprinter = fingerprinter;
  }

  /** For a table that has a key for each stack or site. */
  public void whenUnloaded(Consumer<UnloadedClasses> forget) {
    unloadWatchers.add(forget);
  }

  /** Lets go of the stacks through these classes. A block that has one keeps it. */
  public void forget(UnloadedClasses gone) {
    stacks.keySet().removeIf(gone::areIn);
    frames.keySet().removeIf(gone::contains);

    Arrays.fill(recent, null);
    rules.ownCode().forget(gone);
    unloadWatchers.forEach(watcher -> watcher.accept(gone));
  }

  /** The calling thread's stack. */
  public Stack capture() {
    Throwable probe = prototype.copy().fillInStackTrace();
    ToLongFunction<Throwable> recognizer = fingerprinter;
    if (recognizer == null) {
      return decode(probe);
    }
    long fingerprint = recognizer.applyAsLong(probe);
    int slot = Long.hashCode(fingerprint) & (RECENT_SLOTS - 1);
    Recent known = recent[slot];
    if (known == null || known.fingerprint() != fingerprint) {
      known = new Recent(fingerprint, decode(probe));
      recent[slot] = known;
    }
    return known.stack();
  }

  /**
   * The calling thread's stack, for a decision that the program would feel. It is slower than
   * {@link #capture}, but has its callers however many stacks are kept, and is not kept itself.
   */
  public Stack walkAfresh() {
    return rules.read(walk());
  }

  /** The stack of a malloc in C. What a Java library pools says nothing of its C code's blocks. */
  public Stack ofMalloc(List<StackTraceElement> trace) {
    Stack read = rules.read(trace.toArray(StackTraceElement[]::new));
    Stack.Traits traits = read.traits();
    return intern(
        new Stack(
            read.frames().toArray(StackTraceElement[]::new),
            read.siteDepth(),
            new Stack.Traits(
                traits.own(), traits.direct(), traits.initializer(), false, traits.wrapped())));
  }

  /**
   * What stands for a whole stack once only its frame at this depth is known, given what did so for
   * earlier ones. Null if the two disagree, or if an older frame makes its blocks a library's own,
   * which would excuse the leaks of every other caller.
   */
  public @Nullable Stack lineAt(Stack walked, int depth, @Nullable Stack earlier) {
    if (earlier == null && depth < walked.siteDepth()) {
      StackTraceElement[] newest =
          walked.frames().subList(0, depth + 1).toArray(new StackTraceElement[0]);
      if (!rules.read(newest).traits().hasOwnerOf(walked.traits())) {
        return null;
      }
    }
    Stack line = walked.lineAt(depth, earlier);
    return line == null ? null : intern(line);
  }

  private Stack decode(Throwable probe) {
    StackTraceElement[] trace = probe.getStackTrace();
    return intern(rules.read(trace.length > 0 ? trace : walk()));
  }

  private Stack intern(Stack read) {
    Stack stack = read;
    Stack known = stacks.get(stack);
    if (known != null) {
      return known;
    }
    if (stacks.size() >= limit && stack.hasCallers()) {
      stack = stack.endingAtSite();
    }
    stack.frames().replaceAll(frame -> intern(frames, frame, frame));

    return intern(stacks, stack, stack);
  }

  /** For a JVM that keeps no stack in its throwables. */
  private static StackTraceElement[] walk() {
    return StackWalker.getInstance()
        .walk(
            all ->
                all.map(StackWalker.StackFrame::toStackTraceElement)
                    .toArray(StackTraceElement[]::new));
  }

  private static <K, V> V intern(Map<K, V> table, K key, V value) {
    V earlier = table.putIfAbsent(key, value);
    return earlier == null ? value : earlier;
  }

  /** Copied and never constructed, since JFR counts each constructed one as the program's. */
  private static final class Probe extends RuntimeException implements Cloneable {
    private static final long serialVersionUID = 1;

    /** False in the prototype, whose stack would keep its classes' loaders alive. */
    private boolean isCopy;

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // Only one thread has each copy.
    public Throwable fillInStackTrace() {
      return isCopy ? super.fillInStackTrace() : this;
    }

    Probe copy() {
      try {
        Probe copy = (Probe) clone();
        copy.isCopy = true;
        return copy;
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }
}
