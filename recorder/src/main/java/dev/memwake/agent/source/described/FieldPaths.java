package dev.memwake.agent.source.described;

import dev.memwake.agent.hooks.FieldReader;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.ledger.Entry;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Follows paths of fields and getters, such as {@code info.type.size()}, from a handle. */
final class FieldPaths {

  private final Map<String, ClassValue<MethodHandle>> steps = new ConcurrentHashMap<>();

  /** Null if any step is. */
  @Nullable Object follow(Object start, String path) throws Throwable {
    Object value = start;
    for (String step : path.split("\\.", -1)) {
      if (value == null) {
        return null;
      }
      value =
          (Object)
              steps.computeIfAbsent(step, this::readerOf).get(value.getClass()).invokeExact(value);
    }
    return value;
  }

  /** Whether the value is other than null, zero and false. */
  boolean isSet(Object start, String path) throws Throwable {
    Object value = followIfThere(start, path);
    return value instanceof Number number
        ? number.longValue() != 0
        : value != null && !Boolean.FALSE.equals(value);
  }

  /** The product of some paths and numbers, or {@link Entry#UNKNOWN_SIZE}. */
  long size(Object start, List<String> factors) throws Throwable {
    long size = factors.isEmpty() ? 0 : 1;
    for (String factor : factors) {
      Object value =
          Character.isDigit(factor.charAt(0)) ? Long.valueOf(factor) : followIfThere(start, factor);
      size *= value instanceof Number number ? number.longValue() : 0;
    }
    return size > 0 ? size : Entry.UNKNOWN_SIZE;
  }

  /** Another version of a library may lack the field, and is still worth tracking. */
  @Nullable Object followIfThere(Object start, String path) throws Throwable {
    try {
      return follow(start, path);
    } catch (NoSuchFieldError | NoSuchMethodError missing) {
      return null;
    }
  }

  private ClassValue<MethodHandle> readerOf(String step) {
    return step.endsWith("()") ? new Getter(step.replace("()", "")) : new FieldReader(step);
  }

  private static final class Getter extends ClassValue<MethodHandle> {

    private final String name;

    Getter(String name) {

      this.name = name;
    }

    @Override
    protected MethodHandle computeValue(Class<?> type) {
      try {
        return UnsafeAccess.lookup()
            .unreflect(type.getMethod(name))
            .asType(MethodType.genericMethodType(1));
      } catch (ReflectiveOperationException e) {
        throw new NoSuchMethodError(type.getName() + "." + name + "()");
      }
    }
  }
}
