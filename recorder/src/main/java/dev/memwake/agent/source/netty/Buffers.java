package dev.memwake.agent.source.netty;

import dev.memwake.agent.hooks.ObjectTable;
import dev.memwake.agent.weave.Target;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds the way into a buffer of any copy of Netty. */
final class Buffers extends ClassValue<BufferClass> {
  final BufferStateTable lateStates = new BufferStateTable();

  /** By loader and class, the fields that are cleared, each with its new value. */
  private final ObjectTable<Map<String, Map<String, @Nullable Object>>> cleared =
      new ObjectTable<>();

  BufferClass classOf(Object buffer) {
    return get(buffer.getClass());
  }

  /** The buffer that keeps this one's count: itself, or one behind wrappers and plain slices. */
  @Nullable Object counterOf(@Nullable Object buffer) throws Throwable {
    Object counter = buffer;
    while (counter != null) {
      BufferClass type = classOf(counter);
      if (type.keepsCount()) {
        break;
      }
      counter = type.behind(counter);
    }
    return counter;
  }

  /** The state of the buffer that keeps this one's count, if that is tracked. */
  @Nullable BufferState stateBehind(@Nullable Object buffer) throws Throwable {
    Object counter = counterOf(buffer);
    return counter == null ? null : classOf(counter).stateOf(counter);
  }

  /** The same, if that is not released. */
  @Nullable BufferState liveStateBehind(@Nullable Object buffer) throws Throwable {
    BufferState state = stateBehind(buffer);
    return state == null || state.endedBy != null ? null : state;
  }

  /** Notes what a class's {@code deallocate} does to the buffer itself. */
  void noteDeallocation(Target type) {
    ClassLoader loader = type.loader();
    Object key = loader == null ? Buffers.class : loader;
    synchronized (cleared) {
      Map<String, Map<String, @Nullable Object>> known = cleared.get(key);
      if (known == null) {
        known = new ConcurrentHashMap<>();
        cleared.put(key, known);
      }
      known.put(type.name(), type.fieldsClearedBy("deallocate()"));
    }
  }

  private Map<String, @Nullable Object> clearedBy(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    Map<String, Map<String, @Nullable Object>> known =
        cleared.get(loader == null ? Buffers.class : loader);
    return known == null ? Map.of() : known.getOrDefault(type.getName(), Map.of());
  }

  @Override
  protected BufferClass computeValue(Class<?> type) {
    try {
      return new BufferClass(type, lateStates, this::clearedBy);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this version is not one that Memwake knows (" + e + ")", e);
    }
  }
}
