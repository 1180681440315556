package dev.memwake.agent.source.malloc;

import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.process.Mapping;
import dev.memwake.internal.process.Mappings;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.module.ModuleDescriptor;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * The embedded async-profiler. Its class has a loader and a module of its own, so the program can
 * neither see it nor gain the native access that it is given.
 */
final class Profiler {
  static final String PACKAGE = "one.profiler";
  private static final String LIBRARY = "libasyncProfiler.so";
  private static final Pattern STACK_STORAGE = Pattern.compile("mem_calltracestorage_kb (\\d+)");

  private final Path library;
  private final MethodHandle execute;

  /** It cannot run here. The message says why, to follow "switched off:". */
  static final class Unavailable extends Exception {
    private static final long serialVersionUID = 1;

    Unavailable(String reason) {
      super(reason);
    }
  }

  private static final class Isolated extends ClassLoader {
    private final Map<String, byte[]> files;

    Isolated(Map<String, byte[]> files) {
      super("memwake-profiler", ClassLoader.getPlatformClassLoader());
      this.files = files;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      byte[] bytes = files.get(name.replace('.', '/') + ".class");
      if (bytes == null) {
        throw new ClassNotFoundException(name);
      }
      return defineClass(name, bytes, 0, bytes.length, Profiler.class.getProtectionDomain());
    }
  }

  private Profiler(Path library, MethodHandle execute) {
    this.library = library;
    this.execute = execute;
  }

  /** Unpacks the library to the folder for as long as it takes to load it. */
  static Profiler load(MethodHandles.Lookup lookup, Path folder) throws Throwable {
    String entry = platform() + "/" + LIBRARY;
    Path library = folder.resolve(LIBRARY);
    requireNoOtherThan(library);
    Map<String, byte[]> files = unpack(entry);
    try {
      Files.write(library, Objects.requireNonNull(files.remove(entry), entry));
      ClassLoader loader = new Isolated(files);
      allowNativeAccess(lookup, loader);
      Class<?> type = loader.loadClass(PACKAGE + ".AsyncProfiler");
      Object instance =
          lookup
              .findStatic(type, "getInstance", MethodType.methodType(type, String.class))
              .invoke(library.toString());
      MethodType signature = MethodType.methodType(String.class, String.class);
      return new Profiler(library, lookup.findVirtual(type, "execute", signature).bindTo(instance));
    } catch (UnsatisfiedLinkError refused) {
      throw new Unavailable(
          "its library cannot be loaded ("
              + refused.getMessage()
              + "). Set -Djava.io.tmpdir to a folder that allows execution.");
    } finally {
      Files.deleteIfExists(library);
    }
  }

  /**
   * Starts to write every free, and one malloc in so many bytes, to a file. Times are those of
   * {@link System#nanoTime}.
   */
  void start(Path file, long interval) {
    // 0xF leaves out the system's properties, libraries and load.
    execute(
        "start,jfr,jfropts=0xF,chunksize=0,chunktime=0,clock=monotonic,jstackdepth=256,"
            + ("loglevel=none,nativemem=" + interval + ",file=" + file));
  }

  void stop() {
    execute("stop");
  }

  /** The native memory that it has taken for stacks. They reach the file only as it stops. */
  long bytesOfStacks() {
    Matcher metric = STACK_STORAGE.matcher(execute("metrics"));
    return metric.find() ? Long.parseLong(metric.group(1)) << 10 : 0;
  }

  /** A second profiler would take over the hooks, and frees would go unseen. */
  void requireNoOther() throws IOException, Unavailable {
    requireNoOtherThan(library);
  }

  private String execute(String command) {
    try {
      return (String) execute.invokeExact(command);
    } catch (Throwable failure) {
      throw UnsafeAccess.unchecked(failure);
    }
  }

  private static void requireNoOtherThan(Path own) throws IOException, Unavailable {
    for (Mapping mapping : Mappings.withoutSizes(Mappings.Range.NONE)) {
      String file = mapping.path();
      if ((file.contains("libasyncProfiler") || file.contains("libjavaProfiler"))
          && !file.startsWith(own.toString())) {
        throw new Unavailable("another profiler is loaded (" + file + "). Run without it.");
      }
    }
  }

  private static String platform() throws Unavailable {
    String system = System.getProperty("os.name") + " on " + System.getProperty("os.arch");
    return switch (system) {
      case "Linux on amd64" -> "linux-x64";
      case "Linux on aarch64" -> "linux-arm64";
      default ->
          throw new Unavailable("it needs Linux on x64 or arm64, and this is " + system + ".");
    };
  }

  /** The classes and one library, by their paths in async-profiler's jar. */
  private static Map<String, byte[]> unpack(String library) throws IOException {
    Map<String, byte[]> files = new HashMap<>();
    try (ZipInputStream jar =
        new ZipInputStream(
            Objects.requireNonNull(Profiler.class.getResourceAsStream("async-profiler.jar")))) {
      for (ZipEntry entry = jar.getNextEntry(); entry != null; entry = jar.getNextEntry()) {
        if (entry.getName().endsWith(".class") || entry.getName().equals(library)) {
          files.put(entry.getName(), jar.readAllBytes());
        }
      }
    }
    return files;
  }

  /** From JDK 24 on, loading a library warns unless the caller's module has native access. */
  private static void allowNativeAccess(MethodHandles.Lookup lookup, ClassLoader loader)
      throws Throwable {
    if (Runtime.version().feature() < 24) {
      return;
    }
    try {
      MethodHandle allow =
          lookup.findVirtual(
              Module.class, "implAddEnableNativeAccess", MethodType.methodType(Module.class));
      MethodHandle define =
          lookup.findStatic(
              Class.forName("jdk.internal.module.Modules"),
              "defineModule",
              MethodType.methodType(
                  Module.class, ClassLoader.class, ModuleDescriptor.class, URI.class));
      ModuleDescriptor descriptor = ModuleDescriptor.newModule(PACKAGE).exports(PACKAGE).build();
      Module module = (Module) define.invoke(loader, descriptor, null);
      lookup
          .findVirtual(
              Module.class, "implAddReads", MethodType.methodType(void.class, Module.class))
          .invoke(module, Object.class.getModule());
      allow.invoke(module);
    } catch (ReflectiveOperationException laterJdk) {
      // The library still loads, with the JDK's warning.
    }
  }
}
