package dev.memwake.internal.verdict;

import dev.memwake.internal.heap.UnsafeAccess;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads the fields of any object, with the agent's access. Reflection would load the type of each
 * field, which runs the program's class loaders and fails on a library that is not there. So the
 * agent notes each class's fields as it loads, and reflection is left for the rest.
 */
public final class Fields {
  private static final int LONG = 1;
  private static final int STATIC = 2;

  private static final MethodHandle GET_REFERENCE =
      UnsafeAccess.method("getReference", Object.class, Object.class, long.class);
  private static final MethodHandle GET_LONG =
      UnsafeAccess.method("getLong", long.class, Object.class, long.class);
  private static final MethodHandle OFFSET_BY_NAME =
      UnsafeAccess.method("objectFieldOffset", long.class, Class.class, String.class);
  private static final MethodHandle OFFSET =
      UnsafeAccess.method("objectFieldOffset", long.class, Field.class);
  private static final MethodHandle STATIC_OFFSET =
      UnsafeAccess.method("staticFieldOffset", long.class, Field.class);
  private static final MethodHandle STATIC_BASE =
      UnsafeAccess.method("staticFieldBase", Object.class, Field.class);
  private static final long REFERENT = offsetOf(Reference.class, "referent");

  /** The public method hides some fields of the JDK's, and caches the rest on the heap. */
  private static final MethodHandle DECLARED_FIELDS = findDeclaredFields();

  private final Verdicts.Heap heap;

  /** A field that can hold a reference or an address. A static one is read from its class. */
  record Slot(String name, long offset, boolean isStatic, boolean isLong) {}

  Fields(Verdicts.Heap heap) {
    this.heap = heap;
  }

  /** A list of fields has slashes between their names, and this character before each. */
  public static char mark(boolean isLong, boolean isStatic) {
    return (char) ('0' | (isLong ? LONG : 0) | (isStatic ? STATIC : 0));
  }

  static @Nullable Object reference(Object object, long offset) {
    try {
      return (Object) GET_REFERENCE.invokeExact(object, offset);
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }

  static long word(Object object, long offset) {
    try {
      return (long) GET_LONG.invokeExact(object, offset);
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }

  /** Also that of a phantom reference. It runs no override of {@code get}. */
  static @Nullable Object referentOf(Object reference) {
    return reference(reference, REFERENT);
  }

  /** Those that the class itself declares. Null if they cannot be listed. */
  @Nullable List<Slot> of(Class<?> type) {
    String names = heap.fieldsOf(type);
    try {
      return names == null ? reflect(type) : resolve(type, names);
    } catch (InternalError notByName) {
      return reflect(type);
    }
  }

  private static List<Slot> resolve(Class<?> type, String names) {
    List<Slot> slots = new ArrayList<>();
    for (String marked : names.isEmpty() ? new String[0] : names.split("/", -1)) {
      String name = marked.substring(1);
      int mark = marked.charAt(0);
      slots.add(new Slot(name, offsetOf(type, name), (mark & STATIC) != 0, (mark & LONG) != 0));
    }
    return slots;
  }

  private static @Nullable List<Slot> reflect(Class<?> type) {
    List<Slot> slots = new ArrayList<>();
    try {
      for (Field field : (Field[]) DECLARED_FIELDS.invokeExact(type, false)) {
        boolean isLong = field.getType() == long.class;
        boolean isStatic = Modifier.isStatic(field.getModifiers());
        if (isStatic && (Object) STATIC_BASE.invokeExact(field) != type) {
          return null;
        }
        if (isLong || !field.getType().isPrimitive()) {
          long offset = (long) (isStatic ? STATIC_OFFSET : OFFSET).invokeExact(field);
          slots.add(new Slot(field.getName(), offset, isStatic, isLong));
        }
      }
      return slots;
    } catch (LinkageError missingType) {
      return null;
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }

  private static long offsetOf(Class<?> type, String name) {
    try {
      return (long) OFFSET_BY_NAME.invokeExact(type, name);
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }

  private static MethodHandle findDeclaredFields() {
    try {
      MethodType type = MethodType.methodType(Field[].class, boolean.class);
      return Objects.requireNonNull(UnsafeAccess.trustedLookup())
          .findVirtual(Class.class, "getDeclaredFields0", type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JDK lists fields in another way", e);
    }
  }
}
