package programs.process;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Does what its first argument names at an even pace, for as many seconds as the second gives. Then
 * it prints whether the profiler was loaded.
 */
public final class Rising {
  /** The native methods, for a test to compile. */
  public static final String C_SOURCE =
      """
      void Java_programs_process_Rising_lose(void *env, void *type) {
        memset(malloc(100000), 1, 100000);
      }
      /* Entry 21 of JNI's table is NewGlobalRef. */
      void Java_programs_process_Rising_pin(void ***env, void *type) {
        for (int i = 0; i < 6000; i++) ((void *(*)(void *, void *)) (*env)[21])(env, type);
      }
      """;

  private static final int STEPS_IN_A_SECOND = 200;
  private static final String PLACEHOLDER = "Numbered0000";
  private static final List<Object> KEPT = new ArrayList<>();

  private static byte[] template = {};

  private Rising() {}

  /** The pattern of the generated classes, with enough in it to have some size. */
  static final class Numbered0000 {
    static final String TEXT = "The quick brown fox jumps over the lazy dog, and then again. ";
    static final String MORE = TEXT + TEXT + TEXT + TEXT + TEXT + TEXT + TEXT + TEXT + TEXT + TEXT;
    static final String MOST = MORE + MORE + MORE;
  }

  private static final class OneOff extends ClassLoader {
    Class<?> define(byte[] file) {
      return defineClass(null, file, 0, file.length);
    }
  }

  public static void main(String[] arguments) throws Exception {
    System.load(arguments[2]);
    try (var file = Rising.class.getResourceAsStream("Rising$" + PLACEHOLDER + ".class")) {
      template = file.readAllBytes();
    }
    Path plugins = Files.createDirectories(Path.of("plugins/programs/process"));
    var loader = new URLClassLoader(new URL[] {Path.of("plugins").toUri().toURL()}, null);
    KEPT.add(loader);
    long start = System.nanoTime();
    for (int step = 1; step < Integer.parseInt(arguments[1]) * STEPS_IN_A_SECOND; step++) {
      TimeUnit.NANOSECONDS.sleep(
          start + step * 1_000_000_000L / STEPS_IN_A_SECOND - System.nanoTime());
      switch (arguments[0]) {
        case "lose" -> scale();
        case "pin" -> register();
        case "warm" -> warmUp(step);
        default -> {
          generateInOneLoader(step);
          generateAndKeep();
          generateAndDrop();
          load(loader, plugins, step);
        }
      }
    }
    System.out.println(Files.readString(Path.of("/proc/self/maps")).contains("libasyncProfiler"));
  }

  private static void scale() {
    lose();
  }

  private static void register() {
    pin();
  }

  /** Takes 60 MB in its first moments. */
  private static void warmUp(int step) {
    for (int i = 0; step <= 100 && i < 6; i++) {
      lose();
    }
  }

  private static void generateInOneLoader(int number) throws IllegalAccessException {
    MethodHandles.lookup().defineClass(numbered(number));
  }

  private static void generateAndKeep() {
    KEPT.add(new OneOff().define(template));
  }

  private static void generateAndDrop() {
    new OneOff().define(template);
  }

  private static void load(ClassLoader loader, Path folder, int number)
      throws IOException, ClassNotFoundException {
    Files.write(folder.resolve("Rising$" + name(number) + ".class"), numbered(number));
    loader.loadClass(Rising.class.getName() + "$" + name(number));
  }

  private static byte[] numbered(int number) {
    return new String(template, StandardCharsets.ISO_8859_1)
        .replace(PLACEHOLDER, name(number))
        .getBytes(StandardCharsets.ISO_8859_1);
  }

  private static String name(int number) {
    return "Numbered" + String.valueOf(10_000 + number).substring(1);
  }

  private static native void lose();

  private static native void pin();
}
