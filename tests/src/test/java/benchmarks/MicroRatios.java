package benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the JMH benchmarks under Memwake and under its peers, a fork of each in turn. */
record MicroRatios(Flags flags) {
  private static final int FORKS = 3;

  void everyBlock() throws IOException {
    besideProfiler("Unsafe, 256 bytes", "Allocation.unsafe", 256, 35, "0.25");
    besideProfiler("Unsafe at 125 frames", "Allocation.unsafe", 256, 125, "0.25");
    compare(
        "Unsafe, called by a library / async-profiler",
        of("Allocation.throughALibrary", flags.agent("packages=benchmarks")),
        of("Allocation.throughALibrary", flags.profiler("nativemem")),
        "at most 0.4");
    compare(
        "Up to 4 KB, 10,000 live, freed in random order / async-profiler",
        mixed(flags.agent("")),
        mixed(flags.profiler("nativemem")),
        "at most 0.5");
    besideProfiler("Unsafe with no tag", "Allocation.untagged", 256, 35, null);
    compare(
        "stacks=all / async-profiler",
        unsafe(flags.agent("stacks=all")),
        unsafe(flags.profiler("nativemem")),
        "none");
  }

  void sources() throws IOException {
    if (Runtime.version().feature() >= 22) {
      besideProfiler("An arena, 256 bytes", "ArenaAllocation.arena", 256, 35, "0.3");
    }
    besideProfiler("Inflater", "Allocation.inflater", 0, 35, "0.5");
    besideProfiler("Direct buffer, 4 KB", "Allocation.direct", 4 << 10, 35, "0.5");
    besideProfiler("The same, left to the GC", "Allocation.dropped", 4 << 10, 35, null);
    compare(
        "LWJGL / its debug allocator",
        of("Allocation.lwjgl", flags.agent("")),
        of("Allocation.lwjgl", flags.plain("-Dorg.lwjgl.util.DebugAllocator=true")),
        "none");
  }

  void largeBlocks() throws IOException {
    besideProfiler("Unsafe, 64 KB", "Allocation.unsafe", 64 << 10, 35, "1");
    besideProfiler("32 MB with one page touched", "Allocation.unsafe", 32 << 20, 35, "2");
    besideProfiler("Growth to 4 MB in 16 KB steps", "Allocation.growth", 4 << 20, 35, "2");
  }

  void library() throws IOException {
    List<String> noNativeAccess = flags.plain();
    noNativeAccess.removeIf(flag -> flag.startsWith("--enable-native-access"));
    double[] ns =
        times(
            of("Allocation.library", flags.plain()),
            of("Allocation.library", noNativeAccess),
            unsafe(flags.profiler("nativemem")));
    Ratios.print("TrackingAllocator alone / async-profiler", ns[0], ns[2], "ns", "at most 1");
    Ratios.print("The same without native access", ns[1], ns[2], "ns", "at most 1");
  }

  void malloc() throws IOException {
    compare(
        "An Inflater's mallocs with malloc=on / async-profiler alone",
        of("Allocation.inflater", flags.agent("malloc=on")),
        of("Allocation.inflater", flags.profiler("nativemem")),
        "none");
  }

  void guardPages() throws IOException {
    compare(
        "guard=page / async-profiler",
        unsafe(flags.agent("guard=page")),
        unsafe(flags.profiler("nativemem")),
        "none");
  }

  void netty() {
    List<String> paranoid = flags.plain("-Dio.netty.leakDetection.level=paranoid");
    for (String size : List.of("256", "65536")) {
      compare(
          "A Netty buffer of " + size + " bytes / Netty's paranoid level",
          of("Allocation.netty", flags.agent("")).param("size", size),
          of("Allocation.netty", paranoid).param("size", size),
          size.equals("256") ? "at most 0.12" : "at most 0.3");
    }
  }

  void sampled() throws IOException {
    compare(
        "sample=512k / async-profiler at 512k",
        unsafe(flags.agent("sample=512k")),
        unsafe(flags.profiler("nativemem=512k")),
        "at most 0.25");
  }

  void idle() {
    compare(
        "No recording / no agent",
        unsafe(flags.idleAgent()),
        unsafe(flags.plain()),
        "at most 1.25");
  }

  void access() {
    for (String slots : List.of("1048576", "4096")) {
      compare(
          "Checked table of " + slots + " slots / no agent",
          of("OffHeapTable.update", flags.agent("")).param("slots", slots),
          of("OffHeapTable.update", flags.plain()).param("slots", slots),
          "at most 2");
    }
  }

  void segments() {
    if (Runtime.version().feature() < 22) {
      System.out.println("Segments need JDK 22 or later.");
      return;
    }
    for (String kind : List.of("ordinary", "raw", "unbounded")) {
      compare(
          "A loop over a segment, " + kind + " / no agent",
          of("SegmentLoop.update", flags.agent("")).param("kind", kind),
          of("SegmentLoop.update", flags.plain()).param("kind", kind),
          kind.equals("ordinary") ? "at most 1.02" : "at most 2");
    }
  }

  void threads() {
    scaling("Two threads / one", flags.agent(""), "at least 1.6");
    scaling("Two threads / one, with no agent", flags.plain(), "none");
  }

  void millionLive() {
    compare(
        "A million live blocks / a thousand",
        unsafe(flags.agent("blocks=2m")).param("live", "1000000"),
        unsafe(flags.agent("blocks=2m")).param("live", "1000"),
        "at most 1.5");
  }

  private void besideProfiler(String title, String benchmark, int size, int frames, String most)
      throws IOException {
    compare(
        title + " / async-profiler",
        of(benchmark, flags.agent("")).param("size", "" + size).param("frames", "" + frames),
        of(benchmark, flags.profiler("nativemem"))
            .param("size", "" + size)
            .param("frames", "" + frames),
        most == null ? "none" : "at most " + most);
  }

  private static void scaling(String title, List<String> jvm, String target) {
    double[] ns = times(unsafe(jvm).threads(2), unsafe(jvm));
    Ratios.print(title, 2e6 / ns[0], 1e6 / ns[1], "per ms", target);
  }

  private static void compare(
      String title, ChainedOptionsBuilder ours, ChainedOptionsBuilder peer, String target) {
    double[] ns = times(ours, peer);
    Ratios.print(title, ns[0], ns[1], "ns", target);
  }

  private static ChainedOptionsBuilder mixed(List<String> jvm) {
    return of("Allocation.mixed", jvm).param("size", "4096").param("live", "10000");
  }

  private static ChainedOptionsBuilder unsafe(List<String> jvm) {
    return of("Allocation.unsafe", jvm);
  }

  private static ChainedOptionsBuilder of(String benchmark, List<String> jvm) {
    List<String> arguments = new ArrayList<>(jvm);
    // Or the contestant that makes more garbage would also pay for the heap's first page faults.
    arguments.add("-XX:+AlwaysPreTouch");
    return new OptionsBuilder()
        .include(benchmark + "$")
        .jvmArgs(arguments.toArray(String[]::new))
        .mode(Mode.AverageTime)
        .timeUnit(TimeUnit.NANOSECONDS)
        .forks(1)
        .warmupIterations(3)
        .warmupTime(TimeValue.seconds(1))
        .measurementIterations(2)
        .measurementTime(TimeValue.seconds(1))
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT);
  }

  private static double[] times(ChainedOptionsBuilder... contestants) {
    return Ratios.inTurns(FORKS, List.of(contestants), MicroRatios::time);
  }

  private static double time(ChainedOptionsBuilder options) {
    try {
      return new Runner(options.build()).runSingle().getPrimaryResult().getScore();
    } catch (RunnerException e) {
      throw new IllegalStateException(e);
    }
  }
}
