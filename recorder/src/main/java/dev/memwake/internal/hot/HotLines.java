package dev.memwake.internal.hot;

import dev.memwake.internal.stack.Stack;
import dev.memwake.internal.stack.Stacks;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Knows the line that each stack's blocks count towards. */
public final class HotLines {
  private final Stacks stacks;
  private final boolean enabled;
  private final Map<StackTraceElement, Heat> bySite = new ConcurrentHashMap<>();

  /** The whole stacks that lead to a library's tagged call. They share the heat of that call. */
  private final Map<Stack, Heat> behindLibraries = new ConcurrentHashMap<>();

  /** Unless it is enabled, no line grows hot. */
  public HotLines(Stacks stacks, boolean enabled) {
    this.stacks = stacks;
    this.enabled = enabled;
    stacks.whenUnloaded(
        gone -> {
          bySite.keySet().removeIf(gone::contains);
          behindLibraries.keySet().removeIf(gone::areIn);
        });
  }

  public boolean isEnabled() {
    return enabled;
  }

  /** Null for a stack whose blocks always get everything. */
  public @Nullable Heat heatOf(Stack stack) {
    StackTraceElement site = stack.frameAt(stack.siteDepth());
    if (!enabled || site == null || stack.traits().initializer() || stack == Stack.SELF_TEST) {
      return null;
    }
    Heat heat = behindLibraries.get(stack.withoutHeat());
    heat = heat != null ? heat : bySite.get(site);
    if (heat == null) {
      bySite.putIfAbsent(site, new Heat(stack.siteFrame()));
      heat = bySite.get(site);
    }
    return heat;
  }

  /** A whole stack, as that of a new block whose call has no tag to go by. */
  public Stack forNextBlock(Stack walked, long size) {
    Heat heat = heatOf(walked);
    return heat != null && heat.sparesNextBlock(size) ? walked.withHeat() : walked;
  }

  Stacks stacks() {
    return stacks;
  }

  void share(Stack walked, Heat ofLibraryCall) {
    ofLibraryCall.markAsInLibrary();
    behindLibraries.put(walked, ofLibraryCall);
  }
}
