package dev.memwake.agent.source;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.Getters;
import dev.memwake.internal.ledger.Entry;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds, by fields, the blocks whose addresses a phantom reference keeps for its clean-up. */
final class CleanerSearch {
  /** A cleaner's action, or the program's own reference. */
  private static final int ACTION = 1;

  /** What that holds. Its collections may be a whole pool's, and say nothing of this clean-up. */
  private static final int STATE = 2;

  private static final int MOST_OBJECTS = 256;
  static final String FOREIGN = "jdk.internal.foreign.";
  private static final List<String> OPEN_JDK_CLASSES =
      List.of(FOREIGN, "java.util.", "java.nio.Buffer", "jdk.internal.ref.CleanerImpl$");

  private final Channel channel;
  private final MethodHandle isEnqueued;
  private final Map<Class<?>, List<MethodHandle>> getters = new HashMap<>();

  private record Step(Object object, int depth, boolean inCollection) {
    boolean isTelling() {
      return !inCollection || depth <= ACTION;
    }

    Step to(Object value) {
      String name = value.getClass().getName();
      boolean collection =
          value.getClass().isArray()
              || (name.startsWith("java.util.") && !(value instanceof Number));
      // The JDK's collections, buffers and segments only wrap what the program put in them.
      boolean wraps = collection || value.getClass().getClassLoader() == null;
      return new Step(value, wraps ? depth : depth + 1, inCollection || collection);
    }
  }

  enum Stage {
    OWNER_ALIVE,
    QUEUED,
    /** The clean-up is at work, or is over and did not free the block. */
    TAKEN
  }

  CleanerSearch(Channel channel) throws ReflectiveOperationException {
    this.channel = channel;
    // A cleaner's override of it throws.
    this.isEnqueued =
        channel
            .lookup()
            .findSpecial(
                Reference.class,
                "isEnqueued",
                MethodType.methodType(boolean.class),
                Reference.class);
  }

  Stage stageOf(Reference<?> phantom) throws Throwable {
    if (!phantom.refersTo(null)) {
      return Stage.OWNER_ALIVE;
    }
    return (boolean) isEnqueued.invokeExact(phantom) ? Stage.QUEUED : Stage.TAKEN;
  }

  /** None if its clean-up can never come, since it holds its own referent. */
  @SuppressWarnings("unchecked") // refersTo only compares.
  List<Entry> blocksKeptBy(Reference<?> phantom) throws Throwable {
    Reference<Object> reference = (Reference<Object>) phantom;
    List<Entry> blocks = new ArrayList<>();
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Step> queue = new ArrayDeque<>();
    queue.add(new Step(reference, reference instanceof Cleaner.Cleanable ? 0 : ACTION, false));
    for (int budget = MOST_OBJECTS; budget > 0 && !queue.isEmpty(); ) {
      Step step = queue.remove();
      // An arena keeps its clean-ups in a linked list of any length.
      budget -= step.object().getClass().getName().startsWith(FOREIGN) ? 0 : 1;
      for (Object value : valuesIn(step.object())) {
        if (value instanceof Long address) {
          Entry block = step.isTelling() ? unreleasedAt(address) : null;
          if (block != null) {
            blocks.add(block);
          }
        } else if (reference.refersTo(value)) {
          return List.of();
        } else if (!(value instanceof Reference) && seen.add(value)) {
          Step next = step.to(value);
          if (next.depth() <= STATE) {
            queue.add(next);
          }
        }
      }
    }
    return blocks;
  }

  private List<?> valuesIn(Object object) throws Throwable {
    if (object instanceof long[] numbers) {
      return Arrays.stream(numbers).limit(MOST_OBJECTS).boxed().toList();
    }
    if (object instanceof Object[] elements) {
      return Arrays.stream(elements).limit(MOST_OBJECTS).filter(Objects::nonNull).toList();
    }
    List<Object> values = new ArrayList<>();
    for (MethodHandle getter : getters.computeIfAbsent(object.getClass(), this::gettersOf)) {
      Object value = (Object) getter.invokeExact(object);
      if (value != null) {
        values.add(value);
      }
    }
    return values;
  }

  private @Nullable Entry unreleasedAt(long address) {
    Entry guarded = channel.recorder().heap().find(address);
    Entry block = guarded != null ? guarded : channel.foreignHeap().find(address);
    return block != null && block.isLive() && block.origin().mayBeLeftToACleaner() ? block : null;
  }

  private List<MethodHandle> gettersOf(Class<?> type) {
    List<MethodHandle> found = new ArrayList<>();
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      if (owner.getClassLoader() != null
          || OPEN_JDK_CLASSES.stream().anyMatch(owner.getName()::startsWith)) {
        found.addAll(Getters.of(channel.lookup(), owner, CleanerSearch::mayLeadToAnAddress));
      }
    }
    return found;
  }

  private static boolean mayLeadToAnAddress(Field field) {
    return field.getType() == long.class || !field.getType().isPrimitive();
  }
}
