package dev.memwake.analyzer.model;

import dev.memwake.format.SourceNames;
import org.jspecify.annotations.Nullable;

/**
 * What blocks that were born alike have in common.
 *
 * @param type the class of the object that each block is, or null for raw memory
 * @param estimated whether the blocks were sampled
 */
public record BlockOrigin(
    String site,
    String source,
    @Nullable String type,
    @Nullable String test,
    Trace allocated,
    boolean estimated) {
  /** For blocks whose Origin event was lost. */
  public static final BlockOrigin UNKNOWN =
      new BlockOrigin("(unknown)", "unknown", null, null, Trace.NONE, false);

  /** Whether it is a {@linkplain JvmPart#isFreedInBatches part of the JVM} whose peaks count. */
  public boolean isFreedInBatches() {
    return source.equals(SourceNames.JVM) && JvmPart.of(allocated.stack()).isFreedInBatches();
  }
}
