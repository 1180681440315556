package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.KnownCode;
import dev.memwake.analyzer.model.Stack;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.event.NativeStack;
import dev.memwake.format.Frames;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the site of a malloc that async-profiler saw, as the recorder does for its own blocks. */
record MallocSite(NativeStack stack, KnownCode code) {
  private static final Pattern ALLOCATOR =
      Pattern.compile(
          "([mc]|re|v)alloc|(posix_)?memalign|aligned_alloc|strn?dup|operator new.*|os::\\w+"
              + "|(Re)?[aA]llocateHeap|\\w*_hook");

  Origin.Description description() {
    List<String> frames = new ArrayList<>(stack.nativeFrames());
    frames.addAll(stack.javaFrames());

    var trace = new Trace(null, new Stack(List.copyOf(frames)));
    return new Origin.Description(site(), "malloc", null, null, trace, false);
  }

  boolean isFreedByTheGc() {
    return !isTheJvmsOwn()
        && stack.javaFrames().stream()
            .anyMatch(frame -> frame.startsWith("java.nio.DirectByteBuffer.<init>("));
  }

  /** Whether the JVM wanted the memory for itself, rather than on behalf of {@code Unsafe}. */
  boolean isTheJvmsOwn() {
    List<String> frames = stack.nativeFrames();
    return stack.javaFrames().stream()
            .limit(1)
            .noneMatch(
                frame ->
                    frame.contains("Unsafe.allocateMemory")
                        || frame.contains("Unsafe.reallocateMemory"))
        && frames.stream()
            .filter(frame -> !frame.contains("(libc.") && !frame.contains("(libstdc++"))
            .findFirst()
            .filter(frame -> frame.contains("(libjvm."))
            .isPresent();
  }

  private String site() {
    List<String> java = stack.javaFrames();
    if (!java.isEmpty()) {
      return Frames.method(java.get(code.siteIn(java)));
    }
    return stack.nativeFrames().stream()
        .map(Frames::method)
        .filter(function -> !ALLOCATOR.matcher(function).matches())
        .findFirst()
        .orElse(Origin.UNDESCRIBED.site());
  }
}
