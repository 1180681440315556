package dev.memwake.agent.track;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Opens the fields of the program's objects to a search. */
public final class Getters {
  private Getters() {}

  /** Handles from {@code Object} to {@code Object}, for the wanted instance fields it declares. */
  public static List<MethodHandle> of(
      MethodHandles.Lookup lookup, Class<?> owner, Predicate<Field> wanted) {
    List<MethodHandle> getters = new ArrayList<>();
    try {
      for (Field field : owner.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && wanted.test(field)) {
          getters.add(lookup.unreflectGetter(field).asType(MethodType.genericMethodType(1)));
        }
      }
    } catch (IllegalAccessException | LinkageError e) {
      // A field's type is from an optional library that is not there. The search goes round it.
    }
    return getters;
  }
}
