package dev.memwake.agent.source.jdk;

import dev.memwake.agent.runtime.SourceContext;

/** Makes the objects of this package that are compiled for a newer JDK than the rest. */
final class Java22 {
  private Java22() {}

  static <T> T create(String name, Class<T> type, SourceContext context) {
    try {
      return Class.forName(Java22.class.getPackageName() + "." + name)
          .asSubclass(type)
          .getDeclaredConstructor(SourceContext.class)
          .newInstance(context);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name + " cannot be made: " + e.getCause(), e);
    }
  }
}
