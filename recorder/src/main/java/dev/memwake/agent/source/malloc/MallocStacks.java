package dev.memwake.agent.source.malloc;

import dev.memwake.format.Code;
import dev.memwake.format.Frames;
import dev.memwake.format.MallocFrames;
import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.Stacks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Turns the profiler's stacks into the ledger's, and leaves out those that are not to be tracked.
 */
final class MallocStacks {
  /** A library's {@code malloc} for Java is no further than this from the native method. */
  private static final int WRAPPER_FRAMES = 4;

  private static final Pattern ALLOCATING = Pattern.compile("(?i)alloc(ate\\w*)?$");
  private static final Pattern SYSTEM_LIBRARY =
      Pattern.compile("^(libc|libstdc\\+\\+|libpthread|libjli|ld)[.-]");

  private final Stacks stacks;
  private final Map<Stack, MallocStack> known = new HashMap<>();
  private final Map<String, String> modules = new HashMap<>();

  MallocStacks(Stacks stacks) {
    this.stacks = stacks;
    for (Module module : ModuleLayer.boot().modules()) {
      module.getPackages().forEach(name -> modules.put(name, module.getName()));
    }
  }

  /** Empty for the JVM's own mallocs, and for those that another source counts. */
  Optional<MallocStack> of(MallocFrames frames) {
    List<StackTraceElement> c = frames.c();
    if (MallocFrames.isJvmAtWork(c.stream().map(Frames::format).toList())) {
      return Optional.empty();
    }
    List<StackTraceElement> java = frames.java().stream().map(this::withModule).toList();
    List<StackTraceElement> all = new ArrayList<>(java.isEmpty() ? fromSite(c) : c);
    if (all.isEmpty() || java.stream().limit(WRAPPER_FRAMES).anyMatch(this::isTrackedAllocator)) {
      return Optional.empty();
    }
    all.addAll(java);
    boolean inJdk = !java.isEmpty() && stacks.rules().codeOf(java.get(0)) == Code.JDK;
    return Optional.of(
        known.computeIfAbsent(stacks.ofMalloc(all), stack -> new MallocStack(stack, java, inJdk)));
  }

  private boolean isTrackedAllocator(StackTraceElement frame) {
    return ALLOCATING.matcher(frame.getMethodName()).find()
        && stacks.rules().codeOf(frame.getClassName()) == Code.ALLOCATOR;
  }

  /** With no Java frame the site is a C function, which should be a library's and have a name. */
  private static List<StackTraceElement> fromSite(List<StackTraceElement> c) {
    List<StackTraceElement> frames = c.stream().dropWhile(MallocStacks::isSystem).toList();
    List<StackTraceElement> named =
        frames.stream()
            .dropWhile(frame -> isSystem(frame) || MallocFrames.isUnnamed(frame))
            .toList();
    return named.isEmpty() ? frames : named;
  }

  private static boolean isSystem(StackTraceElement frame) {
    return SYSTEM_LIBRARY.matcher(String.valueOf(frame.getFileName())).find();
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
