package dev.memwake.agent.source.netty;

import dev.memwake.agent.hooks.ObjectTable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The states of a Netty that was loaded before the agent, whose buffers can get no field for them.
 */
final class BufferStateTable {
  /** Null while there is no state, so that an idle agent costs a release one load. */
  private volatile @Nullable ObjectTable<Object> states;

  @Nullable Object get(Object buffer) {
    ObjectTable<Object> known = states;
    return known == null ? null : known.get(buffer);
  }

  boolean has(Object buffer) {
    return get(buffer) != null;
  }

  synchronized void set(Object buffer, @Nullable Object state) {
    ObjectTable<Object> known = Objects.requireNonNullElseGet(states, ObjectTable::new);
    if (state == null) {
      known.remove(buffer);
    } else {
      known.put(buffer, state);
    }
    states = known;
  }

  synchronized boolean replace(Object buffer, @Nullable Object expected, Object state) {
    boolean isExpected = get(buffer) == expected;
    if (isExpected) {
      set(buffer, state);
    }
    return isExpected;
  }

  synchronized void clear() {
    states = null;
  }
}
