package dev.memwake.analyzer.read;

import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.IMCStackTrace;

/**
 * Gives the equal frames of one chunk a single object, as JMC reads each stack. JMC would keep some
 * 80 bytes for every frame of every stack, and async-profiler writes millions.
 */
final class SharedFrames {
  private final Map<Object, Object> distinct = new HashMap<>();
  private @Nullable Field field;
  private boolean possible = true;

  void share(IMCStackTrace stack) {
    try {
      if (possible && framesOf(stack) instanceof Object[] frames) {
        for (int i = 0; i < frames.length; i++) {
          frames[i] = distinct.computeIfAbsent(frames[i], first -> first);
        }
      }
    } catch (ReflectiveOperationException | ClassCastException e) {
      // JMC cannot compare frames before it has read their types, which async-profiler puts first.
      possible = false;
    }
  }

  /** Not by {@code getFrames}, after which JMC could no longer resolve their methods. */
  private @Nullable Object framesOf(IMCStackTrace stack) throws ReflectiveOperationException {
    if (field == null) {
      field = stack.getClass().getField("frames");
      field.setAccessible(true);
    }
    return field.get(stack);
  }
}
