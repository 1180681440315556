package dev.memwake.agent.weave;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The agent's access to the insides of the JDK. The agent shares its module with the class path, so
 * opening a package to itself would open it to the application. It opens them to a throwaway loader
 * instead.
 */
public final class Privileges {
  private final Consumer<AccessibleObject> opener;
  private final MethodHandles.Lookup lookup;

  private static final class Throwaway extends ClassLoader {
    Throwaway() {
      super("memwake", null);
    }

    Class<?> copyOf(Class<?> type) {
      byte[] bytes = bytesOf(type);
      return defineClass(type.getName(), bytes, 0, bytes.length);
    }
  }

  @SuppressWarnings("unchecked") // The copy of Opener is a stranger to this loader's Opener.
  public Privileges(Instrumentation instrumentation) throws ReflectiveOperationException {
    Class<?> copy = new Throwaway().copyOf(Opener.class);
    Set<Module> throwaway = Set.of(copy.getModule());
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(),
        Map.of(),
        Map.of("java.lang", throwaway, "java.lang.invoke", throwaway),
        Set.of(),
        Map.of());
    this.opener = (Consumer<AccessibleObject>) copy.getConstructor().newInstance();
    Field trusted = open(MethodHandles.Lookup.class.getDeclaredField("IMPL_LOOKUP"));
    this.lookup = (MethodHandles.Lookup) trusted.get(null);
  }

  /** Reaches every member of every class, in the JDK and in libraries. */
  public MethodHandles.Lookup lookup() {
    return lookup;
  }

  /** Makes a member of {@code java.lang} accessible, which is quicker than linking a handle. */
  public <T extends AccessibleObject> T open(T member) {
    opener.accept(member);
    return member;
  }

  public static byte[] bytesOf(Class<?> type) {
    try (InputStream file = type.getResourceAsStream(type.getSimpleName() + ".class")) {
      return Objects.requireNonNull(file, type.getName()).readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
