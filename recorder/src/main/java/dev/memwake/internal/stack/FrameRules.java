package dev.memwake.internal.stack;

import dev.memwake.format.Code;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** Knows whose code a frame is, and so what a stack says. Sources add their libraries. */
public final class FrameRules {
  static final int FRAMES_FROM_SITE = 64;

  /** Who owns a block follows from this many of the newest frames, and never from older ones. */
  private static final int NEAR_FRAMES = 32;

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
          "jdk.internal.foreign.NoInitSegmentAllocator",
          "sun.nio.ch.FileChannelImpl");

  /** One that keeps Unsafe's names, such as allocateMemory, is known by that and needs no entry. */
  private static final Set<String> UNSAFE_WRAPPERS =
      Set.of(
          "org.apache.spark.unsafe.Platform",
          "org.apache.spark.unsafe.memory.UnsafeMemoryAllocator",
          "org.apache.flink.core.memory.MemoryUtils",
          "org.apache.cassandra.utils.memory.MemoryUtil",
          "io.questdb.std.Unsafe");

  /** The JDK packages that call a user's method reference or reflect on the user's behalf. */
  private static final List<String> GLUE =
      List.of("java.lang.", "java.util.", "java.security.", "jdk.internal.reflect.");

  private final OwnCode ownCode;
  private final List<Predicate<String>> allocators = new CopyOnWriteArrayList<>();
  private final List<Predicate<StackTraceElement>> pools = new CopyOnWriteArrayList<>();
  private final List<Predicate<StackTraceElement>> wrappers = new CopyOnWriteArrayList<>();

  public FrameRules(OwnCode ownCode) {
    this.ownCode = ownCode;
  }

  public OwnCode ownCode() {
    return ownCode;
  }

  /**
   * Classes with these names allocate for their callers, so they are not sites. The program's own
   * classes may have such names too, as the library's tests do.
   *
   * @param landmark accepts a class that shows its jar or folder to be the library itself
   */
  public void addAllocator(Predicate<String> className, Predicate<String> landmark) {
    allocators.add(className);
    ownCode.addLandmark(landmark);
  }

  /** Raw memory is a pool's capacity if such a frame is among the allocator's that took it. */
  public void addPool(Predicate<StackTraceElement> frame) {
    pools.add(frame);
  }

  /** A block of any source is the library's if it is made under such a frame. */
  public void addWrapper(Predicate<StackTraceElement> frame) {
    wrappers.add(frame);
  }

  /** The allocators' rules come last, since they may load classes of the JDK's that are loading. */
  public boolean isOwn(String className) {
    return ownCode.contains(className) && !isMemwake(className) && codeOf(className) == Code.OWN;
  }

  /** Whose code a class outside the JDK is. */
  public Code codeOf(String className) {
    boolean own = ownCode.contains(className);
    if (anyAccepts(allocators, className) && !(own && ownCode.liesApartFromAllocators(className))) {
      return Code.ALLOCATOR;
    }
    return own ? Code.OWN : Code.LIBRARY;
  }

  public Code codeOf(StackTraceElement frame) {
    if (isJdk(frame)) {
      return Code.JDK;
    }
    String name = frame.getClassName();
    boolean generated = frame.getLineNumber() <= 0 && name.contains("$$");
    return frame.isNativeMethod() || generated ? Code.ALLOCATOR : codeOf(name);
  }

  /** Moves the site down past an object's own frames, to the code that called them, if any did. */
  public Stack blameCaller(Stack stack, Predicate<StackTraceElement> objects) {
    List<StackTraceElement> frames = stack.frames();
    if (frames.isEmpty() || !objects.test(frames.get(stack.siteDepth()))) {
      return stack;
    }
    List<Code> codes =
        frames.stream().map(frame -> objects.test(frame) ? Code.JDK : codeOf(frame)).toList();
    int site = siteIn(codes, frames);
    return codes.get(site) == Code.JDK ? stack : stack.withSiteAt(site);
  }

  /** Whether the frame is the JDK's own work, and not its passing on of a user's call. */
  public static boolean isJdkAtWork(StackTraceElement frame) {
    return isJdk(frame) && !startsWithAny(frame, GLUE);
  }

  /** The recorder's own classes, which no stack and no path shows. */
  public static boolean isMemwake(String className) {
    return className.startsWith("dev.memwake.") || className.equals("java.lang.MemwakeBridge");
  }

  Stack read(StackTraceElement[] trace) {
    List<StackTraceElement> frames = new ArrayList<>(trace.length);
    List<Code> codes = new ArrayList<>(trace.length);
    boolean initializer = false;
    boolean wrapped = false;
    boolean pool = isForOwnUse(trace);
    boolean inAllocator = true;
    for (StackTraceElement frame : trace) {
      if (!isMemwake(frame.getClassName())) {
        Code code = wrapsUnsafe(frame, frames) ? Code.ALLOCATOR : codeOf(frame);
        boolean near = frames.size() < NEAR_FRAMES;
        inAllocator &= near && (code == Code.JDK || code == Code.ALLOCATOR);
        pool |= inAllocator && anyAccepts(pools, frame);
        wrapped |= near && anyAccepts(wrappers, frame);
        initializer |= frame.getMethodName().equals("<clinit>");
        frames.add(frame);
        codes.add(code);
      }
    }
    int site = siteIn(codes, frames);
    boolean own = codes.contains(Code.OWN);
    boolean direct = own && !codes.subList(0, site).contains(Code.LIBRARY);
    int end = Math.min(frames.size(), site + FRAMES_FROM_SITE);
    return new Stack(
        frames.subList(0, end).toArray(new StackTraceElement[0]),
        site,
        new Stack.Traits(own, direct, initializer, pool, wrapped));
  }

  /** Whether the frame only passes a call on to Unsafe, whose frames are the newer ones. */
  private static boolean wrapsUnsafe(StackTraceElement frame, List<StackTraceElement> newer) {
    if (UNSAFE_WRAPPERS.contains(frame.getClassName())) {
      return true;
    }
    if (!frame.getMethodName().endsWith("Memory") || newer.isEmpty() || isJdk(frame)) {
      return false;
    }
    StackTraceElement called = newer.get(newer.size() - 1);
    return called.getMethodName().equals(frame.getMethodName())
        && (called.getClassName().endsWith(".misc.Unsafe")
            || wrapsUnsafe(called, newer.subList(0, newer.size() - 1)));
  }

  private static int siteIn(List<Code> codes, List<StackTraceElement> frames) {
    return Code.siteIn(codes, depth -> frames.get(depth).getClassName());
  }

  /** Whether the first caller of the JDK's memory API is the JDK itself, or Memwake. */
  private static boolean isForOwnUse(StackTraceElement[] trace) {
    int caller = 0;
    while (caller < trace.length && isMemwake(trace[caller].getClassName())) {
      caller++;
    }
    int api = caller;
    while (caller < trace.length && startsWithAny(trace[caller], MEMORY_API)) {
      caller++;
    }
    if (caller == api || caller == trace.length) {
      return false;
    }
    return isMemwake(trace[caller].getClassName()) || isJdkAtWork(trace[caller]);
  }

  private static <T> boolean anyAccepts(List<Predicate<T>> rules, T value) {
    for (Predicate<T> rule : rules) {
      if (rule.test(value)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isJdk(StackTraceElement frame) {
    String module = frame.getModuleName();
    String name = frame.getClassName();
    // Generated accessors may lie outside the JDK's modules.
    return (module != null && (module.startsWith("java.") || module.startsWith("jdk.")))
        || name.startsWith("jdk.internal.")
        || Code.isProxy(name);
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
