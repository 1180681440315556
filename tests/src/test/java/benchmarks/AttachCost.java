package benchmarks;

import dev.memwake.testing.Product;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import programs.load.TimedHttpLoad;

/** A loaded Netty server while it is attached to, beside the same process just before that. */
record AttachCost(Flags flags) {
  private static final int ROUNDS = 7;
  private static final long WARM_UP_MILLIS = 10_000;

  /** The JVM compiles its code again after an attach. */
  private static final long SETTLING_MILLIS = 12_000;

  private static final long MEASURED_MILLIS = 4000;

  private record Figures(double perSecond, double perCpuSecond, double longestWait) {}

  void run() throws IOException, InterruptedException {
    List<Figures> attached = new ArrayList<>();
    List<Figures> alone = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      measure(alone, attached);
    }
    Ratios.print(
        "HTTP while attached / before",
        median(attached, Figures::perSecond),
        median(alone, Figures::perSecond),
        "per s",
        "at least 0.95");
    Ratios.print(
        "The same, by the event loop's CPU time",
        median(attached, Figures::perCpuSecond),
        median(alone, Figures::perCpuSecond),
        "per s",
        "at least 0.95");
    Ratios.print(
        "Longest wait for responses during the attach / before",
        median(attached, Figures::longestWait),
        median(alone, Figures::longestWait),
        "ms",
        "under 200 ms");
  }

  private void measure(List<Figures> alone, List<Figures> attached)
      throws IOException, InterruptedException {
    List<String> command = flags.plain("-XX:+EnableDynamicAgentLoading");
    command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
    Path netty = Product.ROOT.resolve("tests/target/libraries/netty-4.1");
    command.addAll(
        List.of("-cp", Product.TEST_CLASSES + ":" + netty + "/*", TimedHttpLoad.class.getName()));
    List<Process> started = new ArrayList<>();
    try {
      Process server = start(command, ProcessBuilder.Redirect.PIPE, started);
      figuresAfter(WARM_UP_MILLIS, server);
      alone.add(figuresAfter(MEASURED_MILLIS, server));
      List<String> analyzer = List.of(Product.ANALYZER.toString(), "--pid", "" + server.pid());
      awaitRecording(server, start(analyzer, ProcessBuilder.Redirect.DISCARD, started));
      Figures settling = figuresAfter(SETTLING_MILLIS, server);
      Figures settled = figuresAfter(MEASURED_MILLIS, server);
      attached.add(
          new Figures(settled.perSecond(), settled.perCpuSecond(), settling.longestWait()));
    } finally {
      Collections.reverse(started);
      for (Process process : started) {
        process.destroy();
        process.waitFor();
      }
    }
  }

  /** Flight Recorder's repository is the only folder whose name ends in the server's id. */
  private void awaitRecording(Process server, Process analyzer)
      throws IOException, InterruptedException {
    while (analyzer.isAlive()) {
      try (Stream<Path> files = Files.list(flags.folder())) {
        if (files.anyMatch(file -> file.toString().endsWith("_" + server.pid()))) {
          return;
        }
      }
      Thread.sleep(100);
    }
    throw new IllegalStateException("The attach failed");
  }

  private static Process start(
      List<String> command, ProcessBuilder.Redirect output, List<Process> started)
      throws IOException {
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(output)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    started.add(process);
    return process;
  }

  private static Figures figuresAfter(long millis, Process server)
      throws IOException, InterruptedException {
    Thread.sleep(millis);
    server.outputWriter().append("next\n").flush();
    double[] figures =
        Stream.of(server.inputReader().readLine().split(" "))
            .mapToDouble(Double::parseDouble)
            .toArray();
    return new Figures(figures[0], figures[1], figures[2]);
  }

  private static double median(List<Figures> runs, ToDoubleFunction<Figures> figure) {
    return runs.stream().mapToDouble(figure).sorted().toArray()[runs.size() / 2];
  }
}
