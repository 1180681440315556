package dev.memwake.agent.source;

import dev.memwake.agent.track.Channel;
import dev.memwake.internal.ledger.Entry;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Finds the blocks whose addresses a phantom reference keeps for its clean-up. It goes by fields,
 * so it takes no lock and runs none of the program's code.
 */
final class CleanerSearch {
  /** The reference, its action, and the state that the action has captured. */
  private static final int MOST_DEPTH = 3;

  private static final String FOREIGN = "jdk.internal.foreign.";

  private final Channel channel;
  private final Map<Class<?>, List<MethodHandle>> getters = new HashMap<>();

  private record Step(Object object, int depth) {}

  CleanerSearch(Channel channel) {
    this.channel = channel;
  }

  /** None if its clean-up is over, or can never come since it holds its own referent. */
  @SuppressWarnings("unchecked") // refersTo only compares.
  List<Entry> blocksKeptBy(Reference<?> phantom) throws Throwable {
    Reference<Object> reference = (Reference<Object>) phantom;
    List<Entry> blocks = new ArrayList<>();
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Step> queue = new ArrayDeque<>(List.of(new Step(reference, 1)));
    while (!queue.isEmpty() && !reference.refersTo(null)) {
      Step step = queue.remove();
      for (MethodHandle getter :
          getters.computeIfAbsent(step.object().getClass(), this::gettersOf)) {
        Object value = (Object) getter.invokeExact(step.object());
        if (value != null && reference.refersTo(value)) {
          return List.of();
        } else if (value instanceof Long || value instanceof AtomicLong) {
          Entry block = unreleasedAt(((Number) value).longValue());
          if (block != null) {
            blocks.add(block);
          }
        } else if (value != null && !(value instanceof Reference) && seen.add(value)) {
          // An arena keeps its clean-ups in a linked list of any length.
          int depth = step.depth() + (value.getClass().getName().startsWith(FOREIGN) ? 0 : 1);
          if (depth <= MOST_DEPTH) {
            queue.add(new Step(value, depth));
          }
        }
      }
    }
    return blocks;
  }

  private @Nullable Entry unreleasedAt(long address) {
    Entry guarded = channel.recorder().heap().find(address);
    Entry block = guarded != null ? guarded : channel.foreignHeap().find(address);
    return block != null
            && block.isLive()
            && block.origin().nature().isRawMemory()
            && block.origin().standing().needsRelease()
        ? block
        : null;
  }

  private List<MethodHandle> gettersOf(Class<?> type) {
    List<MethodHandle> found = new ArrayList<>();
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      String name = owner.getName();
      if (owner.getClassLoader() != null
          || name.startsWith(FOREIGN)
          || name.endsWith("CleanableRef")) {
        addGetters(owner, found);
      }
    }
    return found;
  }

  private void addGetters(Class<?> owner, List<MethodHandle> found) {
    try {
      for (Field field : owner.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())
            && (field.getType() == long.class || !field.getType().isPrimitive())) {
          found.add(
              channel.lookup().unreflectGetter(field).asType(MethodType.genericMethodType(1)));
        }
      }
    } catch (IllegalAccessException | LinkageError e) {
      // A field's type is from an optional library that is not there. The search goes round it.
    }
  }
}
