package benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import programs.load.HttpLoad;
import programs.load.LiveBlocks;
import programs.load.Soak;
import programs.load.Trivial;

/** Measures whole processes. The contestants take turns, and figures are medians. */
record ProcessRatios(Flags flags) {
  void startUp() {
    double[] millis =
        Ratios.inTurns(
            21,
            List.of(flags.agent(""), flags.recording()),
            jvm -> {
              long start = System.nanoTime();
              run(jvm, Trivial.class);
              return (System.nanoTime() - start) / 1e6;
            });
    Ratios.print("Start-up / a recording alone", millis[0], millis[1], "ms", "at most 1.5");
  }

  void heapPerBlock() {
    double ours = Double.parseDouble(run(flags.agent("blocks=2m"), LiveBlocks.class));
    System.out.printf("Heap for each of a million live blocks: %.0f bytes (target: 150)%n", ours);
  }

  void http() {
    server("Netty", jvm -> command(jvm, HttpLoad.class));
  }

  void vertx() {
    Path source = Product.ROOT.resolve("tests/src/test/projects/vertx/VertxLoad.java");
    String classPath =
        Product.TEST_CLASSES + File.pathSeparator + System.getProperty("vertx.class.path");
    server("Vert.x", jvm -> command(jvm, classPath, source.toString()));
  }

  private void server(String name, UnaryOperator<List<String>> command) {
    double[] rates =
        Ratios.inTurns(
            Integer.getInteger("rounds", 5),
            List.of(flags.agent(""), flags.production(), flags.plain()),
            jvm -> Double.parseDouble(run(command.apply(jvm))));
    String unit = "requests per second of the loop's CPU time";
    Ratios.print(name + " with every block / no agent", rates[0], rates[2], unit, "at least 0.75");
    Ratios.print(name + " at sample=512k / no agent", rates[1], rates[2], unit, "at least 0.98");
  }

  void extension() {
    System.out.print(run(flags.idleAgent(), ExtensionCost.class));
  }

  /** Both modes run at once, since this is about memory and not time. */
  void soak() {
    var sampled = CompletableFuture.supplyAsync(() -> soak("sample=512k"));
    System.out.println("Soak, every block\n" + soak(""));
    System.out.println("Soak, sample=512k\n" + sampled.join());
  }

  private String soak(String options) {
    try {
      Flags own = new Flags(Files.createTempDirectory(flags.folder(), "soak"));
      List<String> jvm = own.agent(options);
      jvm.add("-XX:+AlwaysPreTouch");
      Process process =
          new ProcessBuilder(command(jvm, Soak.class)).redirectErrorStream(true).start();
      return new String(process.getInputStream().readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String run(List<String> jvm, Class<?> main) {
    return run(command(jvm, main));
  }

  private String run(List<String> command) {
    Outcome outcome = Outcome.of(flags.folder(), Map.of(), command);
    if (outcome.status() != 0) {
      throw new IllegalStateException(outcome.toString());
    }
    return outcome.out();
  }

  private static List<String> command(List<String> jvm, Class<?> main) {

    // A trivial program has no libraries, and opening them would be part of its start-up.
    String classPath =
        main == Trivial.class
            ? Product.TEST_CLASSES.toString()
            : System.getProperty("java.class.path");
    return command(jvm, classPath, main.getName());
  }

  private static List<String> command(List<String> jvm, String classPath, String main) {
    List<String> command = new ArrayList<>(jvm);
    command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", classPath, main));
    return command;
  }
}
