package dev.memwake.agent;

import dev.memwake.agent.hooks.ObjectTable;
import dev.memwake.agent.weave.ClassFiles;
import dev.memwake.agent.weave.Privileges;
import dev.memwake.agent.weave.Weaver;
import dev.memwake.internal.search.SearchContext;
import dev.memwake.internal.stack.FrameRules;
import dev.memwake.internal.stack.MainClass;
import dev.memwake.internal.stack.OwnCode;
import dev.memwake.internal.stack.Stacks;
import dev.memwake.internal.stack.UnloadedClasses;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Notes of each class, as it loads, whose code it is and which fields a search must follow. */
final class LoadedClasses implements Weaver.Observer, SearchContext.Classes {
  /** For a class that came in two shapes, of which the JVM may have taken either. */
  private static final String UNCLEAR = "?";

  /** With no recording nobody asks for the unloaded classes, and their names must not pile up. */
  private static final long NAMES_KEPT_NANOS = TimeUnit.SECONDS.toNanos(10);

  private static final String SOURCE_LAUNCHER = "com.sun.tools.javac.launcher.";

  /** A program that is run from its source must keep its static fields after main has returned. */
  @SuppressWarnings("UnusedVariable")
  private static volatile @Nullable ClassLoader launched;

  private final Instrumentation instrumentation;
  private final OwnCode ownCode;
  private final ObjectTable<Map<String, String>> fieldsByLoader =
      new ObjectTable<>(this::noteUnloaded);
  private final Map<String, String> bootFields = new ConcurrentHashMap<>();

  private volatile boolean programStarted;
  private Set<String> unloaded = new HashSet<>();
  private long lastAsked = System.nanoTime();

  LoadedClasses(Instrumentation instrumentation, OwnCode ownCode) {
    this.instrumentation = instrumentation;
    this.ownCode = ownCode;
    ownCode.startsAt(
        MainClass.of(
            System.getProperty("sun.java.command", ""), System.getProperty("java.class.path", "")));
    // This loads the classes that it needs itself, which it could not do from inside a loader.
    Class<?> self = LoadedClasses.class;
    loading(self.getClassLoader(), self.getName(), null, Privileges.bytesOf(self));
  }

  @Override
  public void loading(
      @Nullable ClassLoader loader, String name, @Nullable ProtectionDomain domain, byte[] bytes) {
    // Noting one of these could need the very class that is being loaded.
    if (name.startsWith("java.util.") || name.startsWith("java.lang.")) {
      return;
    }
    noteCode(name, domain);
    if (!programStarted && !FrameRules.isMemwake(name) && ownCode.contains(name)) {
      programStarted = true;
    }
    if (loader != null && loader.getClass().getName().startsWith(SOURCE_LAUNCHER)) {
      launched = loader;
    }
    String fields = fieldsIn(bytes);
    Map<String, String> known = fieldsIn(loader);
    String earlier = known.putIfAbsent(name, fields);
    if (earlier != null && !earlier.equals(fields)) {
      known.put(name, UNCLEAR);
    }
  }

  /** Whether any of the program's own classes has been loaded. */
  boolean hasProgramStarted() {
    return programStarted;
  }

  /**
   * Notes the classes that were loaded before an attach, from their class files. Reflection is left
   * for the JDK's, and for those whose file is gone or has changed, as after a rebuild.
   */
  void catchUp(MethodHandles.Lookup lookup) throws ReflectiveOperationException {
    LoadedConstants constants = new LoadedConstants(lookup);
    List<Class<?>> types = new ArrayList<>();
    for (Class<?> type : loaded()) {
      if (type.getClassLoader() != null && !type.isArray() && !type.isHidden()) {
        types.add(type);
        // The main class may come late in the list, and says which jar is the program's.
        noteCode(type.getName(), type.getProtectionDomain());
      }
    }
    for (Class<?> type : types) {
      noteCode(type.getName(), type.getProtectionDomain());
      byte[] bytes = ClassFiles.find(type);
      try {
        if (bytes != null && constants.areThoseOf(type, bytes)) {
          loading(type.getClassLoader(), type.getName(), null, bytes);
        }
      } catch (RuntimeException notAClassFile) {
        // Its loader decodes it first.
      }
    }
  }

  /** Has the stacks forget the classes that were unloaded since the last call. */
  void forgetUnloaded(Stacks stacks) {
    Set<String> names = takeUnloaded();
    if (!names.isEmpty()) {
      // Another loader may have a class of the same name, as after a redeployment.
      Stream.of(loaded()).map(Class::getName).forEach(names::remove);
      stacks.forget(new UnloadedClasses(names));
    }
  }

  private synchronized Set<String> takeUnloaded() {
    lastAsked = System.nanoTime();
    fieldsByLoader.removeCollected();
    Set<String> names = unloaded;
    unloaded = new HashSet<>();
    return names;
  }

  private synchronized void noteUnloaded(Map<String, String> fieldsByClass) {
    if (System.nanoTime() - lastAsked < NAMES_KEPT_NANOS) {
      unloaded.addAll(fieldsByClass.keySet());
    }
  }

  private void noteCode(String name, @Nullable ProtectionDomain domain) {
    CodeSource source = domain == null ? null : domain.getCodeSource();
    URL location = source == null ? null : source.getLocation();
    if (location != null && !FrameRules.isMemwake(name)) {
      ownCode.loading(name, location.getProtocol() + ":" + location.getPath());
    }
  }

  @Override
  public Class<?>[] loaded() {
    return instrumentation.getAllLoadedClasses();
  }

  @Override
  public @Nullable String fieldsOf(Class<?> type) {
    String fields = fieldsIn(type.getClassLoader()).get(type.getName());
    return UNCLEAR.equals(fields) ? null : fields;
  }

  private synchronized Map<String, String> fieldsIn(@Nullable ClassLoader loader) {
    Map<String, String> fields = loader == null ? bootFields : fieldsByLoader.get(loader);
    if (fields == null) {
      fields = new ConcurrentHashMap<>();
      fieldsByLoader.put(Objects.requireNonNull(loader), fields);
    }
    return fields;
  }

  private static String fieldsIn(byte[] classFile) {
    StringJoiner fields = new StringJoiner(SEPARATOR);
    ClassFiles.readFields(
        classFile,
        (name, descriptor) -> {
          if (descriptor.equals("J") || descriptor.length() > 1) {
            fields.add(name).add(descriptor);
          }
        });
    return fields.toString();
  }
}
