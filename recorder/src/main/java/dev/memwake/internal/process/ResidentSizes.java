package dev.memwake.internal.process;

import dev.memwake.internal.process.Mapping.Use;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;

/** Sums the resident bytes of mappings by their use. */
public final class ResidentSizes implements Consumer<Mapping> {
  private final Map<Use, Long> byUse = new EnumMap<>(Use.class);
  private long untouched;
  private int mappings;

  @Override
  public void accept(Mapping mapping) {
    byUse.put(mapping.use(), of(mapping.use()) + mapping.resident());
    if (mapping.use() == Use.OTHER && mapping.permissions().startsWith("rw")) {
      untouched += mapping.size() - mapping.resident();
    }
    mappings++;
  }

  public long of(Use use) {
    return byUse.getOrDefault(use, 0L);
  }

  public long total() {
    return of(Use.JAVA_HEAP) + of(Use.THREAD_STACK) + of(Use.FILE) + of(Use.OTHER);
  }

  /** The bytes of {@link Use#OTHER} mappings that may be written, but are not resident. */
  public long untouched() {
    return untouched;
  }

  public int mappings() {
    return mappings;
  }
}
