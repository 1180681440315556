package dev.memwake.agent.source.jdk;

/** Makes the objects of this package that are compiled for a newer JDK than the rest. */
final class Java22 {
  private Java22() {}

  static <T> T create(String name, Class<T> type, Object... arguments) {
    try {
      return type.cast(
          Class.forName(Java22.class.getPackageName() + "." + name)
              .getDeclaredConstructors()[0]
              .newInstance(arguments));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name + " cannot be made: " + e.getCause(), e);
    }
  }
}
