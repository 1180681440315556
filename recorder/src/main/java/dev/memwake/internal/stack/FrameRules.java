package dev.memwake.internal.stack;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** Knows whose code a frame is, and so which frame is the site. Sources add their libraries. */
public final class FrameRules {
  static final int FRAMES_FROM_SITE = 64;

  /** The JDK classes that only pass a caller's request for memory along. */
  private static final List<String> MEMORY_API =
      List.of(
          "jdk.internal.misc.Unsafe",
          "sun.misc.Unsafe",
          "java.nio.ByteBuffer",
          "java.nio.DirectByteBuffer",
          "java.lang.foreign.",
          "jdk.internal.foreign.ArenaImpl",
          "jdk.internal.foreign.SegmentFactories",
          "sun.nio.ch.FileChannelImpl");

  /** The JDK packages that call a user's method reference or reflect on the user's behalf. */
  private static final List<String> GLUE =
      List.of("java.lang.", "java.util.", "java.security.", "jdk.internal.reflect.");

  private static final List<String> CLEANERS =
      List.of(
          "jdk.internal.ref.CleanerImpl",
          "java.lang.ref.Finalizer",
          "java.lang.ref.Reference$ReferenceHandler");

  private final List<Predicate<String>> libraries = new CopyOnWriteArrayList<>();
  private final List<Predicate<StackTraceElement>> pools = new CopyOnWriteArrayList<>();
  private final List<Predicate<StackTraceElement>> wrappers = new CopyOnWriteArrayList<>();
  private final List<String> cleaners = new CopyOnWriteArrayList<>(CLEANERS);

  /** Classes with these names allocate for their callers, so they are not sites. */
  public void addLibrary(Predicate<String> className) {
    libraries.add(className);
  }

  /** Raw memory is a pool's capacity if such a frame lies above its site. */
  public void addPool(Predicate<StackTraceElement> frame) {
    pools.add(frame);
  }

  /**
   * A block of any source is a pool's if it is born under such a frame, whose object is tracked.
   */
  public void addWrapper(Predicate<StackTraceElement> frame) {
    wrappers.add(frame);
  }

  /** Classes whose names start like this run a library's own cleaner thread. */
  public void addCleaner(String prefix) {
    cleaners.add(prefix);
  }

  /** Moves the site down past an object's own frames, to the code that called them, if any did. */
  public Stack blameCaller(Stack stack, Predicate<StackTraceElement> own) {
    StackTraceElement[] frames = stack.frames();
    int site = stack.siteDepth();
    if (frames.length == 0 || !own.test(frames[site])) {
      return stack;
    }
    for (int depth = site + 1; depth < frames.length; depth++) {
      StackTraceElement frame = frames[depth];
      if (!own.test(frame) && !isJdk(frame) && !isLibrary(frame)) {
        return stack.withSiteAt(depth);
      }
    }
    return stack;
  }

  /** Whether the frame is the JDK's own work, and not its passing on of a user's call. */
  public static boolean isJdkAtWork(StackTraceElement frame) {
    return isJdk(frame) && !startsWithAny(frame, GLUE);
  }

  Stack read(StackTraceElement[] trace) {
    List<StackTraceElement> frames = new ArrayList<>(trace.length);
    boolean initializer = false;
    boolean wrapped = false;
    boolean cleaner = false;
    for (StackTraceElement frame : trace) {
      if (!isMemwake(frame)) {
        frames.add(frame);
        initializer |= frame.getMethodName().equals("<clinit>");
        wrapped |= anyAccepts(wrappers, frame);
        cleaner |= startsWithAny(frame, cleaners);
      }
    }
    int site = firstOf(frames, frame -> !isJdk(frame) && !isLibrary(frame));
    boolean pool = isForOwnUse(trace) || firstOf(frames.subList(0, site), this::isPool) < site;
    if (site == frames.size()) {
      site = siteInLibrary(frames);
    }
    if (site == frames.size()) {
      site = 0;
    }
    int end = Math.min(frames.size(), site + FRAMES_FROM_SITE);
    return new Stack(
        frames.subList(0, end).toArray(new StackTraceElement[0]),
        site,
        new Stack.Traits(initializer, pool, wrapped, cleaner));
  }

  /**
   * For a thread that runs none of the user's code, such as an event loop: the part of the library
   * that called its allocator's package.
   */
  private static int siteInLibrary(List<StackTraceElement> frames) {
    int first = firstOf(frames, frame -> !isJdk(frame));
    if (first == frames.size()) {
      return first;
    }
    String name = frames.get(first).getClassName();
    String allocator = name.substring(0, name.lastIndexOf('.') + 1);
    int caller = firstOf(frames, f -> !isJdk(f) && !f.getClassName().startsWith(allocator));
    return caller < frames.size() ? caller : first;
  }

  /** Whether the first caller of the JDK's memory API is the JDK itself, or Memwake. */
  private static boolean isForOwnUse(StackTraceElement[] trace) {
    int caller = 0;
    while (caller < trace.length && isMemwake(trace[caller])) {
      caller++;
    }
    int api = caller;
    while (caller < trace.length && startsWithAny(trace[caller], MEMORY_API)) {
      caller++;
    }
    if (caller == api || caller == trace.length) {
      return false;
    }
    StackTraceElement frame = trace[caller];
    return isMemwake(frame) || isJdkAtWork(frame);
  }

  private static int firstOf(List<StackTraceElement> frames, Predicate<StackTraceElement> wanted) {
    int index = 0;
    while (index < frames.size() && !wanted.test(frames.get(index))) {
      index++;
    }
    return index;
  }

  private boolean isLibrary(StackTraceElement frame) {
    return anyAccepts(libraries, frame.getClassName());
  }

  private boolean isPool(StackTraceElement frame) {
    return anyAccepts(pools, frame);
  }

  private static <T> boolean anyAccepts(List<Predicate<T>> rules, T value) {
    for (Predicate<T> rule : rules) {
      if (rule.test(value)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isMemwake(StackTraceElement frame) {
    String name = frame.getClassName();
    return name.startsWith("dev.memwake.") || name.equals("java.lang.MemwakeBridge");
  }

  private static boolean isJdk(StackTraceElement frame) {
    String module = frame.getModuleName();
    String name = frame.getClassName();
    // Generated accessors and proxies are the JDK's code, but may lie outside its modules.
    return (module != null && (module.startsWith("java.") || module.startsWith("jdk.")))
        || name.startsWith("jdk.internal.")
        || name.startsWith("$Proxy", name.lastIndexOf('.') + 1);
  }

  private static boolean startsWithAny(StackTraceElement frame, List<String> prefixes) {
    for (String prefix : prefixes) {
      if (frame.getClassName().startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
