package dev.memwake.agent.source.malloc;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A stack that still lies in the profiler's file. It is decoded only for a block that lasts. */
final class RecordedStack {
  final CallSite site;
  private final ConstantPools pools;
  private final int index;
  private final int hashOfJavaFrames;
  private @Nullable MallocStack decoded;

  RecordedStack(ConstantPools pools, int index, CallSite site) throws IOException {
    this.pools = pools;
    this.index = index;
    this.site = site;
    this.hashOfJavaFrames = pools.hashOfJavaFrames(index);
  }

  boolean hasSameJavaFrames(RecordedStack other) {
    return hashOfJavaFrames == other.hashOfJavaFrames;
  }

  MallocStack decode(MallocStacks stacks) throws IOException {
    if (decoded == null) {
      decoded = stacks.of(pools.frames(index, Integer.MAX_VALUE), site.inJvm);
    }
    return decoded;
  }
}
