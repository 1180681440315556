package benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Measures Memwake beside its peers. {@code bin/benchmark} runs it. */
public final class Ratios {
  private static final List<String> PARTS =
      List.of(
          ("block sources large library netty malloc pages sample http vertx attach idle access segments"
                  + " threads live start junit analyzer long")
              .split(" "));

  private Ratios() {}

  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createTempDirectory("memwake-benchmark");
    System.out.printf(
        "JDK %s, %d cores%n", Runtime.version(), Runtime.getRuntime().availableProcessors());
    try {
      for (String part : arguments.length > 0 ? List.of(arguments) : PARTS) {
        run(part, new Flags(folder));
      }
    } finally {
      try (Stream<Path> files = Files.walk(folder)) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      }
    }
  }

  /** Measures the contestants in turn, so that drift hits all alike. Returns their medians. */
  static <T> double[] inTurns(int rounds, List<T> contestants, ToDoubleFunction<T> measure) {
    double[][] results = new double[contestants.size()][rounds];
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < results.length; i++) {
        results[i][round] = measure.applyAsDouble(contestants.get(i));
      }
    }
    return Arrays.stream(results)
        .mapToDouble(each -> Arrays.stream(each).sorted().toArray()[rounds / 2])
        .toArray();
  }

  static void print(String title, double ours, double peer, String unit, String target) {
    System.out.printf(
        "%s: %.2f = %.2f / %.2f %s (target: %s)%n", title, ours / peer, ours, peer, unit, target);
  }

  private static void run(String part, Flags flags) throws Exception {
    MicroRatios micro = new MicroRatios(flags);
    ProcessRatios process = new ProcessRatios(flags);
    AnalyzerScale analyzer = new AnalyzerScale(flags.folder());
    switch (part) {
      case "block" -> micro.everyBlock();
      case "sources" -> micro.sources();
      case "large" -> micro.largeBlocks();
      case "library" -> micro.library();
      case "malloc" -> micro.malloc();
      case "netty" -> micro.netty();
      case "pages" -> micro.guardPages();
      case "sample" -> micro.sampled();
      case "http" -> process.http();
      case "vertx" -> process.vertx();
      case "attach" -> new AttachCost(flags).run();
      case "idle" -> micro.idle();
      case "access" -> micro.access();
      case "segments" -> micro.segments();
      case "threads" -> micro.threads();
      case "live" -> {
        process.heapPerBlock();
        micro.millionLive();
      }
      case "start" -> process.startUp();
      case "junit" -> process.extension();
      case "soak" -> process.soak();
      case "analyzer" -> {
        analyzer.small();
        analyzer.besideConverter();
      }
      case "long" -> analyzer.longRun();
      case "flood" -> analyzer.flood();
      case "formats" -> analyzer.formats();
      default ->
          throw new IllegalArgumentException(
              "No part is called " + part + ". There are " + PARTS + ", soak, flood and formats.");
    }
  }
}
