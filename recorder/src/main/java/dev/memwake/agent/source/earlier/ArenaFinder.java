package dev.memwake.agent.source.earlier;

import dev.memwake.agent.runtime.EarlierBlocks;
import dev.memwake.agent.runtime.FieldReader;
import dev.memwake.agent.runtime.Handles;
import dev.memwake.agent.runtime.SourceContext;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Ownership;
import java.util.stream.Stream;

/**
 * The blocks and mappings of arenas, on JDK 22 and later. A scope has a list of what to do when it
 * closes, and each step there has captured its size. The global arena has no such list.
 */
final class ArenaFinder implements EarlierBlocks.Finder {
  private static final String FOREIGN = "jdk.internal.foreign.";

  private final FieldReader state;
  private final FieldReader resources;
  private final FieldReader first;
  private final FieldReader next;
  private final FieldReader cache;
  private final FieldReader size;
  private final FieldReader cleanupSize;
  private final FieldReader unmapper;
  private final FieldReader mappedSize;

  ArenaFinder(SourceContext context) {
    this.state = new FieldReader(context, "state");
    this.resources = new FieldReader(context, "resourceList");
    this.first = new FieldReader(context, "fst");
    this.next = new FieldReader(context, "next");
    this.cache = new FieldReader(context, "cache");
    this.size = new FieldReader(context, "val$byteSize");
    this.cleanupSize = new FieldReader(context, "val$cleanupByteSize");
    this.unmapper = new FieldReader(context, "val$unmapper");
    this.mappedSize = new FieldReader(context, "cap");
  }

  @Override
  public boolean knows(Class<?> type) {
    return Runtime.version().feature() >= 22
        && (Handles.extendsClass(type, FOREIGN + "ConfinedSession")
            || Handles.extendsClass(type, FOREIGN + "SharedSession"));
  }

  @Override
  public void admit(EarlierBlocks.Owner owner) throws Throwable {
    boolean automatic = owner.object.getClass().getName().equals(FOREIGN + "ImplicitSession");
    Ownership ownership = automatic ? Ownership.GC : Ownership.PROGRAM;
    Object list = resources.of(owner.object);
    for (Object step = first.orNull(list); step != null; step = next.orNull(step)) {
      admit(owner, step, ownership);
    }
    // A confined scope keeps its first step apart.
    if (has(list, "cache")) {
      Object step = cache.orNull(list);
      if (step != null) {
        admit(owner, step, ownership);
      }
    }
  }

  private void admit(EarlierBlocks.Owner owner, Object step, Ownership ownership) throws Throwable {
    if (!step.getClass().getName().startsWith(FOREIGN + "SegmentFactories")) {
      return;
    }
    if (has(step, "val$unmapper")) {
      long bytes = (long) mappedSize.of(unmapper.of(step));
      owner.admit(BlockType.memory("mapping", ownership), bytes, this::isOpen);
    } else {
      long bytes = (long) (has(step, "val$cleanupByteSize") ? cleanupSize : size).of(step);
      owner.admit(BlockType.memory("arena", ownership), bytes, this::isOpen);
    }
  }

  private static boolean has(Object object, String field) {
    return Stream.of(object.getClass().getDeclaredFields())
        .anyMatch(f -> f.getName().equals(field));
  }

  private boolean isOpen(Object scope) throws Throwable {
    return (int) state.of(scope) >= 0;
  }
}
