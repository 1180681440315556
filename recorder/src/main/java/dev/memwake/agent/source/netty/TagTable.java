package dev.memwake.agent.source.netty;

import dev.memwake.agent.runtime.ObjectTable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The tags of a Netty that was loaded before the agent, whose buffers can get no field for them.
 */
final class TagTable {
  /** Null while there is no tag, so that an idle agent costs a release one load. */
  private volatile @Nullable ObjectTable<Object> tags;

  @Nullable Object get(Object buffer) {
    ObjectTable<Object> known = tags;
    return known == null ? null : known.get(buffer);
  }

  boolean has(Object buffer) {
    return get(buffer) != null;
  }

  synchronized void set(Object buffer, @Nullable Object tag) {
    ObjectTable<Object> known = Objects.requireNonNullElseGet(tags, ObjectTable::new);
    if (tag == null) {
      known.remove(buffer);
    } else {
      known.put(buffer, tag);
    }
    tags = known;
  }

  synchronized void clear() {
    tags = null;
  }
}
