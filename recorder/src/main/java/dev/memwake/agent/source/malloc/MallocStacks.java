package dev.memwake.agent.source.malloc;

import dev.memwake.format.Code;
import dev.memwake.format.Frames;
import dev.memwake.format.MallocFrames;
import dev.memwake.internal.stack.FrameRules;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.Stacks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns the profiler's frames into call sites and into the ledger's stacks, and decides which
 * mallocs are tracked. Both tables are bounded.
 */
final class MallocStacks {
  /** A library's {@code malloc} for Java is no further than this from the native method. */
  static final int JAVA_FRAMES_OF_A_SITE = 4;

  private static final int MOST_SITES = 8192;

  /** So many of C's frames make a call site. A short stack has as many of C's, and of Java's. */
  private static final int NEAR_FRAMES = 8;

  /**
   * The ledger keeps a stack for good. Once whole ones have taken this much, new ones are short.
   */
  private static final int BYTES_FOR_WHOLE_STACKS = 2 << 20;

  private static final int BYTES_PER_STACK = 400;
  private static final int BYTES_PER_FRAME = 12;

  private static final Pattern ALLOCATING = Pattern.compile("(?i)alloc(ate\\w*)?$");
  private static final Pattern SYSTEM_LIBRARY =
      Pattern.compile("^(libc|libstdc\\+\\+|libpthread|libjli|ld)[.-]");
  private static final Pattern JVM_ALLOCATOR =
      Pattern.compile("^(os::(m|re)alloc|(Rea|A)llocateHeap|ChunkPool::|Chunk::|Arena::)");
  private static final Pattern FOR_OTHERS = Pattern.compile("^(Jfr|jfr_|Unsafe_\\w*llocateMemory)");

  private final Stacks stacks;
  private final Map<String, String> modules = new HashMap<>();
  private final Map<Long, CallSite> sitesByHash = new HashMap<>();
  private final CallSite otherSites = new CallSite(false);
  private final CallSite otherSitesInJvm = new CallSite(true);
  private final Set<Long> hashesOfWholeStacks = new HashSet<>();
  private int bytesOfWholeStacks;

  MallocStacks(Stacks stacks) {
    this.stacks = stacks;
    for (Module module : ModuleLayer.boot().modules()) {
      module.getPackages().forEach(name -> modules.put(name, module.getName()));
    }
  }

  /**
   * Null for the mallocs that the recording itself causes, and those that another source counts.
   */
  @Nullable CallSite siteOf(MallocFrames newest) {
    List<StackTraceElement> java = newest.java();
    List<StackTraceElement> c = java.isEmpty() ? fromSite(newest.c()) : newest.c();
    if ((c.isEmpty() && java.isEmpty())
        || java.stream().limit(JAVA_FRAMES_OF_A_SITE).anyMatch(this::isTrackedAllocator)
        || (!java.isEmpty() && java.get(0).getClassName().startsWith(Profiler.PACKAGE))) {
      return null;
    }
    boolean inJvm = MallocFrames.isJvmAtWork(newest.c().stream().map(Frames::format).toList());
    if (inJvm && isCountedElsewhere(newest)) {
      return null;
    }
    long hash = 31 * hash(first(NEAR_FRAMES, c)) + hash(first(1, java));
    return sitesByHash.size() < MOST_SITES
        ? sitesByHash.computeIfAbsent(hash, unused -> new CallSite(inJvm))
        : sitesByHash.getOrDefault(hash, inJvm ? otherSitesInJvm : otherSites);
  }

  /** The JVM also mallocs for {@code Unsafe}, for Flight Recorder and for Memwake. */
  private static boolean isCountedElsewhere(MallocFrames newest) {
    for (StackTraceElement frame : first(JAVA_FRAMES_OF_A_SITE, newest.java())) {
      String type = frame.getClassName();
      if (FrameRules.isMemwake(type)
          || type.startsWith("jdk.jfr.")
          || (type.endsWith(".misc.Unsafe") && frame.getMethodName().contains("llocateMemory"))) {
        return true;
      }
    }
    return newest.c().stream().anyMatch(frame -> FOR_OTHERS.matcher(frame.getMethodName()).find());
  }

  /** Makes room for new sites. Call it between files. */
  void forgetIdleSites() {
    if (sitesByHash.size() > MOST_SITES / 2) {
      sitesByHash.values().removeIf(site -> site.liveBlocks == 0);
    }
  }

  /** The frames are all those of a malloc that has a {@linkplain #siteOf site}. */
  MallocStack of(MallocFrames frames, boolean inJvm) {
    List<StackTraceElement> java = frames.java().stream().map(this::withModule).toList();
    List<StackTraceElement> all =
        new ArrayList<>(java.isEmpty() ? fromSite(frames.c()) : frames.c());
    int firstJava = all.size();
    all.addAll(java);
    boolean inJdk = !java.isEmpty() && stacks.rules().codeOf(java.get(0)) == Code.JDK;
    boolean whole = (inJvm || !inJdk) && hasRoomFor(all);
    Stack stack = stacks.ofMalloc(whole ? all : shortened(all, firstJava));
    String caller = inJvm || java.isEmpty() ? null : java.get(0).getClassName();
    return new MallocStack(stack, caller, inJdk);
  }

  private boolean hasRoomFor(List<StackTraceElement> frames) {
    long hash = hash(frames);
    if (bytesOfWholeStacks < BYTES_FOR_WHOLE_STACKS && hashesOfWholeStacks.add(hash)) {
      bytesOfWholeStacks += BYTES_PER_STACK + BYTES_PER_FRAME * frames.size();
    }
    return hashesOfWholeStacks.contains(hash);
  }

  /** Keeps the frames that a verdict rests on: the nearest, the site and any static initializer. */
  private List<StackTraceElement> shortened(List<StackTraceElement> all, int firstJava) {
    List<Code> codes = all.stream().map(stacks.rules()::codeOf).toList();
    int site = Code.siteIn(codes, depth -> all.get(depth).getClassName());
    List<StackTraceElement> kept = new ArrayList<>();
    for (int depth = 0; depth < all.size(); depth++) {
      boolean near = depth <= site && depth - (depth < firstJava ? 0 : firstJava) < NEAR_FRAMES;
      if (near || depth == site || all.get(depth).getMethodName().equals("<clinit>")) {
        kept.add(all.get(depth));
      }
    }
    return kept;
  }

  private static List<StackTraceElement> first(int count, List<StackTraceElement> frames) {
    return frames.subList(0, Math.min(count, frames.size()));
  }

  private static long hash(List<StackTraceElement> frames) {
    long hash = 0;
    for (StackTraceElement frame : frames) {
      hash = (hash + frame.hashCode()) * 0x9E3779B97F4A7C15L;
    }
    return hash;
  }

  private boolean isTrackedAllocator(StackTraceElement frame) {
    return ALLOCATING.matcher(frame.getMethodName()).find()
        && stacks.rules().codeOf(frame.getClassName()) == Code.ALLOCATOR;
  }

  /** With no Java frame the site is a C function, which should be a library's and have a name. */
  private static List<StackTraceElement> fromSite(List<StackTraceElement> c) {
    for (int depth = 0; depth < c.size(); depth++) {
      // Any of a compiler's functions may be the one that makes its arena grow.
      if (c.get(depth).getMethodName().startsWith("CompileBroker::")) {
        return c.subList(depth, c.size());
      }
    }
    List<StackTraceElement> frames = c.stream().dropWhile(MallocStacks::isSystem).toList();
    List<StackTraceElement> named =
        frames.stream()
            .dropWhile(frame -> isSystem(frame) || MallocFrames.isUnnamed(frame))
            .toList();
    return named.isEmpty() ? frames : named;
  }

  private static boolean isSystem(StackTraceElement frame) {
    return SYSTEM_LIBRARY.matcher(String.valueOf(frame.getFileName())).find()
        || JVM_ALLOCATOR.matcher(frame.getMethodName()).find();
  }

  /** The rules know the JDK's frames by their modules, which the profiler does not record. */
  private StackTraceElement withModule(StackTraceElement frame) {
    String name = frame.getClassName();
    String module = modules.get(name.substring(0, Math.max(0, name.lastIndexOf('.'))));
    return new StackTraceElement(
        null,
        module,
        null,
        name,
        frame.getMethodName(),
        frame.getFileName(),
        frame.getLineNumber());
  }
}
