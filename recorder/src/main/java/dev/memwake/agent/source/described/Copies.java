package dev.memwake.agent.source.described;

import dev.memwake.internal.heap.UnsafeAccess;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the handle of which an object is a copy. A spy or a clone has run no constructor, yet
 * releasing it frees what the original holds. The two agree in the fields that cannot have changed
 * since: the final ones, and those with a native address. A described native field is enough.
 */
final class Copies {
  private static final long NO_KEY = 0;
  private static final int LEAST_TO_SWEEP = 1024;
  private static final long ODD = 0x9E3779B97F4A7C15L;

  /** Above most sizes and counts. A 64-bit process has next to no heap of C's below it. */
  private static final long LOWEST_ADDRESS = 1L << 32;

  private static final ClassValue<List<Getter>> FIELDS =
      new ClassValue<>() {
        @Override
        protected List<Getter> computeValue(Class<?> type) {
          return gettersOf(type);
        }
      };

  private final Map<Long, HandleEntry> originals = new ConcurrentHashMap<>();
  private volatile int sweepAt = LEAST_TO_SWEEP;

  private final List<String> nativeFields;

  private record Getter(String name, MethodHandle handle, boolean isFinal, boolean isPrimitive) {}

  Copies(List<String> nativeFields) {
    this.nativeFields = nativeFields;
  }

  /** Notes a handle's fields, in place of any earlier note. */
  void add(Object handle, HandleEntry entry, boolean needsAddress) {
    remove(entry);
    entry.copyKey = keyOf(handle, needsAddress);
    if (entry.copyKey != NO_KEY) {
      originals.put(entry.copyKey, entry);
    }
    if (originals.size() >= sweepAt) {
      // The ledger ends or forgets some handles by itself.
      originals.values().removeIf(each -> !each.isCounted());
      sweepAt = Math.max(LEAST_TO_SWEEP, 2 * originals.size());
    }
  }

  void remove(HandleEntry entry) {
    originals.remove(entry.copyKey, entry);
  }

  @Nullable HandleEntry originalOf(Object object) {
    return originals.isEmpty() ? null : originals.get(keyOf(object, false));
  }

  /**
   * Equal for an object and its copies.
   *
   * @param needsAddress whether untracked handles are many, so that only an address is proof enough
   */
  private long keyOf(Object object, boolean needsAddress) {
    long key = NO_KEY;
    boolean hasAddress = false;
    try {
      for (Getter field : FIELDS.get(object.getClass())) {
        Object value = (Object) field.handle().invokeExact(object);
        if (value instanceof Long word && word != 0 && nativeFields.contains(field.name())) {
          return word * ODD;
        }
        if (field.isPrimitive()
            && value instanceof Long word
            && word >= LOWEST_ADDRESS
            && word % Long.BYTES == 0) {
          hasAddress = true;
          key = (Long.rotateLeft(key, 29) + word) * ODD;
        } else if (field.isFinal()) {
          int hash = field.isPrimitive() ? value.hashCode() : System.identityHashCode(value);
          key = (Long.rotateLeft(key, 29) + hash) * ODD;
        }
      }
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
    return hasAddress || !needsAddress ? key : NO_KEY;
  }

  /** The JDK's own fields, such as a stream's lock, say nothing of a handle. */
  private static List<Getter> gettersOf(Class<?> type) {
    List<Getter> getters = new ArrayList<>();
    try {
      for (Class<?> each = type;
          each != null && !Subtypes.isJdks(each.getClassLoader());
          each = each.getSuperclass()) {
        for (Field field : each.getDeclaredFields()) {
          boolean isFinal = Modifier.isFinal(field.getModifiers());
          if (!Modifier.isStatic(field.getModifiers())
              && (isFinal || field.getType() == long.class)) {
            MethodHandle handle = UnsafeAccess.lookup().unreflectGetter(field);
            getters.add(
                new Getter(
                    field.getName(),
                    handle.asType(MethodType.genericMethodType(1)),
                    isFinal,
                    field.getType().isPrimitive()));
          }
        }
      }
      return getters;
    } catch (IllegalAccessException | LinkageError fieldOfAMissingClass) {
      return List.of();
    }
  }
}
