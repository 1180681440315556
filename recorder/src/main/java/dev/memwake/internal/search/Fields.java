package dev.memwake.internal.search;

import static dev.memwake.internal.search.SearchContext.Classes.SEPARATOR;
import static java.lang.invoke.MethodType.methodType;

import dev.memwake.internal.heap.UnsafeAccess;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.StringTokenizer;
import org.jspecify.annotations.Nullable;

/**
 * Lists and reads the fields of any object.
 *
 * <p>Reading anything else as a reference would crash the JVM, so it is ruled out by construction.
 * A {@link Slot} is made only from a field that the JVM's own linker has resolved, by name and
 * descriptor, in the loaded class. The linker supplies the offset, and a descriptor that is not the
 * field's resolves to nothing. Reads go only through a slot, by its kind.
 *
 * <p>The names come from the agent's notes, since reflection would load the type of each field.
 * That runs the program's class loaders, and fails on a library that is not there.
 */
final class Fields {
  private static final byte REF_GET_FIELD = 1;
  private static final int TRUSTED = -1;

  private static final MethodHandles.Lookup LOOKUP =
      Objects.requireNonNull(UnsafeAccess.trustedLookup());
  private static final MethodHandle GET_REFERENCE =
      UnsafeAccess.method("getReference", Object.class, Object.class, long.class);
  private static final MethodHandle GET_LONG =
      UnsafeAccess.method("getLong", long.class, Object.class, long.class);
  private static final MethodHandle IS_UNINITIALIZED =
      UnsafeAccess.method("shouldBeInitialized", boolean.class, Class.class);

  private static final MethodHandle DECLARED_FIELDS;
  private static final MethodHandle NEW_MEMBER;
  private static final MethodHandle SET_TYPE;
  private static final MethodHandle RESOLVE;
  private static final MethodHandle INSTANCE_OFFSET;
  private static final MethodHandle STATIC_OFFSET;
  private static final MethodHandle STATIC_BASE;
  private static final MethodHandle IS_FLAT;

  static {
    try {
      Class<?> member = Class.forName("java.lang.invoke.MemberName");
      Class<?> linker = Class.forName("java.lang.invoke.MethodHandleNatives");
      // The public method hides some fields of the JDK's, and caches the rest on the heap.
      DECLARED_FIELDS =
          LOOKUP.findVirtual(
              Class.class, "getDeclaredFields0", methodType(Field[].class, boolean.class));
      NEW_MEMBER =
          LOOKUP.findConstructor(
              member, methodType(void.class, byte.class, Class.class, String.class, Object.class));
      SET_TYPE = LOOKUP.findSetter(member, "type", Object.class);
      RESOLVE =
          LOOKUP.findStatic(
              linker, "resolve", methodType(member, member, Class.class, int.class, boolean.class));
      INSTANCE_OFFSET =
          LOOKUP.findStatic(linker, "objectFieldOffset", methodType(long.class, member));
      STATIC_OFFSET =
          LOOKUP.findStatic(linker, "staticFieldOffset", methodType(long.class, member));
      STATIC_BASE = LOOKUP.findStatic(linker, "staticFieldBase", methodType(Object.class, member));
      IS_FLAT = flatnessOf(member);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JDK links fields in another way", e);
    }
  }

  private static final Slot REFERENT =
      Objects.requireNonNull(resolve(Reference.class, "referent", "Ljava/lang/Object;"));

  /** A field that holds a reference or a {@code long}. A static one is read from its class. */
  static final class Slot {
    final String name;
    final int modifiers;
    final boolean isLong;
    private final long offset;

    private Slot(String name, int modifiers, boolean isLong, long offset) {
      this.name = name;
      this.modifiers = modifiers;
      this.isLong = isLong;
      this.offset = offset;
    }

    @Nullable Object referenceIn(Object object) {
      try {
        return isLong ? null : (Object) GET_REFERENCE.invokeExact(object, offset);
      } catch (Throwable e) {
        throw UnsafeAccess.unchecked(e);
      }
    }

    long longIn(Object object) {
      try {
        return isLong ? (long) GET_LONG.invokeExact(object, offset) : 0;
      } catch (Throwable e) {
        throw UnsafeAccess.unchecked(e);
      }
    }
  }

  /** The fields of one class, and whether they are all that it declares. */
  record Declared(List<Slot> slots, boolean complete) {}

  private Fields() {}

  /** Also that of a phantom reference. It runs no override of {@code get}. */
  static @Nullable Object referentOf(Reference<?> reference) {
    return REFERENT.referenceIn(reference);
  }

  static boolean isInitialized(Class<?> type) {
    try {
      return !(boolean) IS_UNINITIALIZED.invokeExact(type);
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }

  /**
   * Lists a class's fields. That would link the class, so it must have instances or have begun to
   * initialize.
   *
   * @param noted as {@link SearchContext.Classes#fieldsOf} gives them
   */
  static Declared of(Class<?> type, @Nullable String noted) {
    Declared fromNotes = noted == null ? new Declared(List.of(), false) : resolveAll(type, noted);
    String reflected = fromNotes.complete() ? null : reflect(type);
    return reflected == null ? fromNotes : resolveAll(type, reflected);
  }

  private static Declared resolveAll(Class<?> type, String fields) {
    List<Slot> slots = new ArrayList<>();
    boolean complete = true;
    for (var words = new StringTokenizer(fields, SEPARATOR); words.hasMoreTokens(); ) {
      Slot slot = resolve(type, words.nextToken(), words.nextToken());
      if (slot == null) {
        complete = false;
      } else {
        slots.add(slot);
      }
    }
    return new Declared(slots, complete);
  }

  private static @Nullable String reflect(Class<?> type) {
    try {
      StringJoiner fields = new StringJoiner(SEPARATOR);
      for (Field field : (Field[]) DECLARED_FIELDS.invokeExact(type, false)) {
        if (field.getType() == long.class || !field.getType().isPrimitive()) {
          fields.add(field.getName()).add(field.getType().descriptorString());
        }
      }
      return fields.toString();
    } catch (LinkageError missingType) {
      return null;
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }

  /** The linker takes a field's type as a descriptor too, and then loads nothing. */
  private static @Nullable Slot resolve(Class<?> type, String name, String descriptor) {
    boolean isLong = descriptor.equals("J");
    if (!isLong && !descriptor.startsWith("L") && !descriptor.startsWith("[")) {
      return null;
    }
    try {
      Object wanted = NEW_MEMBER.invoke(REF_GET_FIELD, type, name, (Object) Object.class);
      SET_TYPE.invoke(wanted, (Object) descriptor);
      Member field = (Member) RESOLVE.invoke(wanted, (Class<?>) null, TRUSTED, true);
      if (field == null || field.getDeclaringClass() != type || (boolean) IS_FLAT.invoke(field)) {
        return null;
      }
      boolean isStatic = Modifier.isStatic(field.getModifiers());
      if (isStatic && STATIC_BASE.invoke(field) != type) {
        return null;
      }
      long offset = (long) (isStatic ? STATIC_OFFSET : INSTANCE_OFFSET).invoke(field);
      return new Slot(name, field.getModifiers(), isLong, offset);
    } catch (LinkageError | ReflectiveOperationException noSuchField) {
      return null;
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }

  /** With value classes (JEP 401), a field of a class type may hold the object and no reference. */
  private static MethodHandle flatnessOf(Class<?> member) throws IllegalAccessException {
    try {
      return LOOKUP.findVirtual(member, "isFlat", methodType(boolean.class));
    } catch (NoSuchMethodException noValueClasses) {
      return MethodHandles.empty(methodType(boolean.class, member));
    }
  }
}
