package dev.memwake.agent.hooks;

import dev.memwake.internal.heap.UnsafeAccess;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a field of a library's objects by name, in whichever loaders the library turns up. */
public final class FieldReader extends ClassValue<MethodHandle> {

  private final String name;

  public FieldReader(String name) {

    this.name = name;
  }

  /** The field must not be null. A primitive is boxed. */
  public Object of(Object object) throws Throwable {
    return Objects.requireNonNull(orNull(object), name);
  }

  public @Nullable Object orNull(Object object) throws Throwable {
    return (Object) get(object.getClass()).invokeExact(object);
  }

  /** The topmost field of that name, since a user's subclass may hide the library's. */
  @Override
  protected MethodHandle computeValue(Class<?> type) {
    Field found = null;
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Field field : owner.getDeclaredFields()) {
        found = field.getName().equals(name) ? field : found;
      }
    }
    if (found == null) {
      throw new NoSuchFieldError(type.getName() + "." + name);
    }
    try {
      return UnsafeAccess.lookup().unreflectGetter(found).asType(MethodType.genericMethodType(1));
    } catch (IllegalAccessException e) {
      throw new LinkageError(found.toString(), e);
    }
  }
}
