package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.BlockOrigin;
import dev.memwake.analyzer.model.KnownCode;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.event.NativeStack;
import dev.memwake.format.Code;
import dev.memwake.format.Frames;
import dev.memwake.format.MallocFrames;
import dev.memwake.format.SourceNames;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the site of a malloc that async-profiler saw, as the recorder does for its own blocks. */
record MallocSite(NativeStack stack, KnownCode code) {
  private static final Pattern ALLOCATOR =
      Pattern.compile(
          "([mc]|re|v)alloc|(posix_)?memalign|aligned_alloc|strn?dup|operator new.*|os::\\w+"
              + "|(Re)?[aA]llocateHeap|\\w*_hook");

  BlockOrigin description(boolean sampled) {
    List<String> frames = new ArrayList<>(stack.nativeFrames());
    frames.addAll(stack.javaFrames());

    var trace = new Trace(null, new Stack(List.copyOf(frames)));
    return new BlockOrigin(site(), SourceNames.MALLOC, null, null, trace, sampled);
  }

  boolean isFreedByTheGc() {
    return !isTheJvmsOwn()
        && stack.javaFrames().stream()
            .anyMatch(frame -> frame.startsWith("java.nio.DirectByteBuffer.<init>("));
  }

  /** Whether the JVM wanted the memory for itself, rather than on behalf of {@code Unsafe}. */
  boolean isTheJvmsOwn() {
    return stack.javaFrames().stream()
            .limit(1)
            .noneMatch(
                frame ->
                    frame.contains("Unsafe.allocateMemory")
                        || frame.contains("Unsafe.reallocateMemory"))
        && MallocFrames.isJvmAtWork(stack.nativeFrames());
  }

  private String site() {
    List<String> java = stack.javaFrames();
    if (!java.isEmpty()) {
      return Frames.method(java.get(siteIn(java)));
    }
    return stack.nativeFrames().stream()
        .map(Frames::method)
        .filter(function -> !ALLOCATOR.matcher(function).matches())
        .findFirst()
        .orElse(BlockOrigin.UNKNOWN.site());
  }

  /**
   * One object of a JNI library mallocs in several of that library's methods. Their common caller
   * makes its leak one finding, and is nearer to the program.
   */
  private int siteIn(List<String> java) {
    int site = code.siteIn(java);
    if (code.of(java.get(site)) == Code.OWN || !java.get(0).endsWith("(Native Method)")) {
      return site;
    }
    String library = packageOf(java.get(0));
    return IntStream.range(site, java.size())
        .filter(depth -> code.of(java.get(depth)) == Code.LIBRARY)
        .filter(depth -> !packageOf(java.get(depth)).equals(library))
        .findFirst()
        .orElse(site);
  }

  private static String packageOf(String frame) {
    String name = Frames.className(frame);
    return name.substring(0, name.lastIndexOf('.') + 1);
  }
}
