package dev.memwake.agent.attach;

import dev.memwake.agent.hooks.FieldReader;
import dev.memwake.agent.hooks.Handles;
import dev.memwake.internal.ledger.BlockType;
import dev.memwake.internal.ledger.Ownership;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The blocks and mappings of arenas, on JDK 22 and later. A scope has a list of what to do when it
 * closes, and each step there has captured its size. The global arena has no such list.
 */
final class ArenaFinder implements EarlierBlocks.Finder {
  private static final String FOREIGN = "jdk.internal.foreign.";

  private final FieldReader state = new FieldReader("state");
  private final FieldReader resources = new FieldReader("resourceList");
  private final FieldReader first = new FieldReader("fst");
  private final FieldReader next = new FieldReader("next");
  private final FieldReader cache = new FieldReader("cache");
  private final FieldReader size = new FieldReader("val$byteSize");
  private final FieldReader cleanupSize = new FieldReader("val$cleanupByteSize");
  private final FieldReader unmapper = new FieldReader("val$unmapper");
  private final FieldReader mappedSize = new FieldReader("cap");

  @Override
  public String source() {
    return "arena";
  }

  @Override
  public boolean knows(Class<?> type) {
    return Runtime.version().feature() >= 22
        && (Handles.extendsClass(type, FOREIGN + "ConfinedSession")
            || Handles.extendsClass(type, FOREIGN + "SharedSession"));
  }

  @Override
  public List<Object> partsOf(Object scope) throws Throwable {
    List<Object> steps = new ArrayList<>();
    Object list = resources.of(scope);
    for (Object step = first.orNull(list); step != null; step = next.orNull(step)) {
      steps.add(step);
    }
    // A confined scope keeps its first step apart.
    Object apart = has(list, "cache") ? cache.orNull(list) : null;
    if (apart != null) {
      steps.add(apart);
    }
    return steps;
  }

  @Override
  public void admit(EarlierBlocks.Owner owner) throws Throwable {
    boolean automatic = owner.object.getClass().getName().equals(FOREIGN + "ImplicitSession");
    Ownership ownership = automatic ? Ownership.GC : Ownership.PROGRAM;
    for (Object step : owner.parts) {
      admit(owner, step, ownership);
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
