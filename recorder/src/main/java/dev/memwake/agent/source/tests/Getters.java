package dev.memwake.agent.source.tests;

import dev.memwake.agent.hooks.FieldReader;
import dev.memwake.agent.weave.Call;
import dev.memwake.internal.heap.UnsafeAccess;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Follows a path through a framework's objects, such as {@code this.descriptor.getName()}. */
final class Getters {
  private static final Map<String, FieldReader> FIELDS = new ConcurrentHashMap<>();

  private Getters() {}

  /** The path starts at {@code this}, or at the index of an argument. Null where it breaks off. */
  static @Nullable Object follow(Call call, String path) throws Throwable {
    String[] steps = path.split("\\.", 0);
    Object value =
        steps[0].equals("this") ? call.self() : call.argument(Integer.parseInt(steps[0]));
    for (int index = 1; index < steps.length && value != null; index++) {
      value = step(value, steps[index]);
    }
    return value;
  }

  /** A field, or a public method with its brackets. Null if this version has no such member. */
  static @Nullable Object step(Object from, String member) throws Throwable {
    try {
      Object value =
          member.endsWith("()")
              ? UnsafeAccess.lookup()
                  .unreflect(from.getClass().getMethod(member.replace("()", "")))
                  .invoke(from)
              : FIELDS.computeIfAbsent(member, FieldReader::new).orNull(from);
      return value instanceof Optional<?> optional ? optional.orElse(null) : value;
    } catch (ReflectiveOperationException | LinkageError | RuntimeException otherShape) {
      return null;
    }
  }
}
