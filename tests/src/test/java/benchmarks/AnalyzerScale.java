package benchmarks;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.memwake.testing.Jdk;
import dev.memwake.testing.Outcome;
import dev.memwake.testing.Product;
import dev.memwake.testing.Profiler;
import dev.memwake.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import programs.load.LongRun;
import programs.recording.Flood;
import programs.recording.MallocTraffic;

/**
 * Measures the analyzer beside jfr-converter, and on 50 million events in a small heap. It needs
 * GNU time and about 2 GB under java.io.tmpdir.
 */
final class AnalyzerScale {
  private static final int ROUNDS = 7;
  private static final int LIVE_BLOCKS = 100_000;
  private static final int SITES = 300;

  private record Cost(double seconds, double megabytes, String out) {}

  private final Path folder;
  private final Jdk jdk =
      new Jdk(Runtime.version().feature(), Path.of(System.getProperty("java.home")));

  AnalyzerScale(Path folder) {
    this.folder = folder;
  }

  void small() throws IOException {
    Path recording = recordFlood(1000, 10);
    List<Cost> costs = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      costs.add(analyze(recording, ""));
    }
    System.out.printf("1,000 events: %.2f s (target: under 1 s)%n", median(costs, Cost::seconds));
  }

  void besideConverter() throws IOException {
    check(
        new Program(jdk, folder, MallocTraffic.class)
            .classPath(Profiler.JAR)
            .withoutRecording()
            .run("4000000"));
    Path recording = folder.resolve("malloc.jfr");
    Path collapsed = folder.resolve("leaks.collapsed");
    List<Cost> ours = new ArrayList<>();
    List<Cost> theirs = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      ours.add(analyze(recording, ""));
      theirs.add(measure(Profiler.leakReport(recording, collapsed, "--total"), ""));
    }
    long bytes = sum(ours.get(0), "live", "bytes");
    if (bytes != Profiler.total(collapsed)) {
      throw new IllegalStateException(bytes + " live bytes, not " + Profiler.total(collapsed));
    }
    System.out.printf(
        "4 million async-profiler events, %d MB; medians of %d:%n",
        Files.size(recording) >> 20, ROUNDS);
    compare("wall time", "s", 1.2, median(ours, Cost::seconds), median(theirs, Cost::seconds));
    compare(
        "peak memory", "MB", 0.4, median(ours, Cost::megabytes), median(theirs, Cost::megabytes));
  }

  /** Each tool records the same run, and is timed from its end to the report. */
  void longRun() throws IOException {
    Program watched = new Program(jdk, folder, LongRun.class).agent("packages=programs.load");
    check(watched.run());
    Cost ours = analyze(watched.recordingFile(), "");
    long found = sum(ours, "findings", "blocks");
    if (found != LongRun.SURVIVORS) {
      throw new IllegalStateException(found + " blocks in findings, not " + LongRun.SURVIVORS);
    }
    String[] profiler = new Flags(folder).profiler("nativemem").toArray(String[]::new);
    check(new Program(jdk, folder, LongRun.class).flags(profiler).withoutRecording().run());
    Path profile = folder.resolve("profile.jfr");
    Cost theirs = measure(Profiler.leakReport(profile, folder.resolve("leaks.collapsed")), "");
    System.out.printf(
        "30 million short lives: %.1f MB (target: 20), and %,d MB by async-profiler%n",
        Files.size(watched.recordingFile()) / 1e6, Files.size(profile) / 1_000_000);
    compare("time to the report", "s", 0.25, ours.seconds(), theirs.seconds());
  }

  void flood() throws IOException {
    for (long events : new long[] {10_000_000, 50_000_000}) {
      Path recording = recordFlood(events, LIVE_BLOCKS);
      Cost cost = analyze(recording, "-Xmx512m");
      long leaked = sum(cost, "findings", "blocks");
      if (leaked != LIVE_BLOCKS) {
        throw new IllegalStateException(leaked + " leaked blocks, not " + LIVE_BLOCKS);
      }
      long megabytes = Files.size(recording) >> 20;
      System.out.printf(
          "%,d events, %,d MB, -Xmx512m: %.1f s (%.0f MB/s), %.0f MB resident, %,d leaks, gaps %s%n",
          events,
          megabytes,
          cost.seconds(),
          megabytes / cost.seconds(),
          cost.megabytes(),
          leaked,
          rows(cost, "gaps").map(gap -> gap.get("code").getAsString()).toList());
    }
  }

  /** Times each format. Of the two recordings with many stacks, one is ten times the other. */
  void formats() throws IOException {
    timeFormats("10 million events", recordFlood(10_000_000, LIVE_BLOCKS));
    for (int stacksPerSite : new int[] {6, 60}) {
      Path recording = recordManySites(stacksPerSite);
      timeFormats("%,d stacks at %d sites".formatted(stacksPerSite * SITES, SITES), recording);
    }
  }

  private void timeFormats(String title, Path recording) throws IOException {
    System.out.printf("%s, %,d MB:%n", title, Files.size(recording) >> 20);
    Path report = folder.resolve("report");
    for (String format : List.of("text", "json", "html", "collapsed", "pprof")) {
      Cost cost =
          measure(List.of(Product.ANALYZER, "--format", format, "-o", report, recording), "");
      System.out.printf(
          "  %s: %.1f s, %.0f MB resident, %,d KB written%n",
          format, cost.seconds(), cost.megabytes(), Files.size(report) >> 10);
    }
  }

  /** A site is a method, so the program is generated. Each of its stacks leaks one block. */
  private Path recordManySites(int stacksPerSite) throws IOException {
    var source = new StringBuilder("class ManySites {\n");
    source.append("static final dev.memwake.TrackingAllocator HEAP =");
    source.append(" dev.memwake.TrackingAllocator.create();\n");
    var calls = new StringBuilder();
    for (int site = 0; site < SITES; site++) {
      source.append("static void site%d() { HEAP.malloc(64); }\n".formatted(site));
      calls.append("site%d();\n".formatted(site));
    }
    source.append(
        """
        static void descend(int depth, int turns) {
          if (depth == 0) { %s }
          else if (turns %% 2 == 0) descend(depth - 1, turns / 2);
          else descend(depth - 1, turns / 2);
        }
        public static void main(String[] arguments) {
          for (int turns = 0; turns < %d; turns++) descend(30, turns);
        }}
        """
            .formatted(calls, stacksPerSite));
    Path file = Files.writeString(folder.resolve("ManySites.java"), source);
    check(Outcome.of(folder, Map.of(), List.of(jdk.tool("javac"), "-cp", Product.RECORDER, file)));
    var program = new Program(jdk, folder, "ManySites").classPath(folder);
    check(program.run());
    return program.recordingFile();
  }

  private Path recordFlood(long events, int live) {
    // Beside the agent, JFR need not walk the stack again for each of the library's blocks.
    var program =
        new Program(jdk, folder, Flood.class).agent("stacks=all").recording("maxsize=100g");
    check(program.run("1", Long.toString(events), Integer.toString(live)));
    return program.recordingFile();
  }

  private Cost analyze(Path recording, String javaOptions) throws IOException {
    return measure(List.of(Product.ANALYZER, "--format", "json", recording), javaOptions);
  }

  private Cost measure(List<Object> command, String javaOptions) throws IOException {
    Path figures = folder.resolve("time.txt");
    List<Object> timed = new ArrayList<>(List.of("time", "-q", "-o", figures, "-f", "%e %M"));
    timed.addAll(command);
    Outcome outcome =
        Outcome.of(
            folder,
            Map.of("JAVA_HOME", jdk.home().toString(), "ANALYZER_OPTS", javaOptions),
            timed);
    if (outcome.status() > 1) {
      throw new IllegalStateException(outcome.err());
    }
    String[] parts = Files.readString(figures).trim().split(" ");
    return new Cost(
        Double.parseDouble(parts[0]), Double.parseDouble(parts[1]) / 1024, outcome.out());
  }

  private static void compare(String what, String unit, double target, double ours, double theirs) {
    System.out.printf(
        "  %s: %.2f of jfr-converter's (%.2f and %.2f %s); target %.2f %s%n",
        what,
        ours / theirs,
        ours,
        theirs,
        unit,
        target,
        ours / theirs <= target ? "met" : "MISSED");
  }

  private static double median(List<Cost> costs, ToDoubleFunction<Cost> figure) {
    return costs.stream().mapToDouble(figure).sorted().toArray()[costs.size() / 2];
  }

  private static long sum(Cost cost, String array, String field) {
    return rows(cost, array).mapToLong(row -> row.get(field).getAsLong()).sum();
  }

  private static Stream<JsonObject> rows(Cost cost, String array) {
    JsonArray rows = JsonParser.parseString(cost.out()).getAsJsonObject().getAsJsonArray(array);
    return rows.asList().stream().map(JsonElement::getAsJsonObject);
  }

  private static void check(Outcome outcome) {
    if (outcome.status() != 0) {
      throw new IllegalStateException(outcome.toString());
    }
  }
}
