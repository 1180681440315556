package dev.memwake.agent.source.netty;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Optional;
import java.util.UUID;

/**
 * Puts the argument of {@code touch} into words. A program's own {@code toString} may lock, throw
 * or hold private data, and Netty does not call it by default, so neither does this.
 */
final class Hints {
  private static final ClassValue<Optional<MethodHandle>> TO_HINT_STRING =
      new ClassValue<>() {
        @Override
        protected Optional<MethodHandle> computeValue(Class<?> type) {
          for (Class<?> face : type.getInterfaces()) {
            if (face.getName().endsWith(".util.ResourceLeakHint")) {
              return find(face);
            }
          }
          return type.getSuperclass() == null ? Optional.empty() : get(type.getSuperclass());
        }
      };

  private Hints() {}

  static String textOf(Object hint) throws Throwable {
    if (hint instanceof Enum<?> constant) {
      return constant.name();
    }
    Class<?> type = hint.getClass();
    if (type.getClassLoader() == null && isPlainValue(hint)) {
      return hint.toString();
    }
    MethodHandle toHintString = TO_HINT_STRING.get(type).orElse(null);
    try {
      if (toHintString != null) {
        return (String) toHintString.invokeExact(hint) + "";
      }
    } catch (RuntimeException e) {
      // The program's hint is broken, which it would not have noticed without the agent.
    }
    return type.getName() + "@" + Integer.toHexString(System.identityHashCode(hint));
  }

  private static boolean isPlainValue(Object hint) {
    return hint instanceof CharSequence
        || hint instanceof Number
        || hint instanceof Boolean
        || hint instanceof Class
        || hint instanceof UUID;
  }

  private static Optional<MethodHandle> find(Class<?> face) {
    try {
      return Optional.of(
          MethodHandles.publicLookup()
              .findVirtual(face, "toHintString", MethodType.methodType(String.class))
              .asType(MethodType.methodType(String.class, Object.class)));
    } catch (ReflectiveOperationException e) {
      return Optional.empty();
    }
  }
}
