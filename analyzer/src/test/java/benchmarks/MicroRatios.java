package benchmarks;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the JMH benchmarks under Memwake and under its peers. Figures are medians in ns. */
record MicroRatios(Flags flags) {
  private static final int FORKS = Integer.getInteger("forks", 2);

  void everyBlock() throws RunnerException, IOException {
    double ours = unsafe(flags.agent(""));
    double lwjgl =
        time(of("Allocation.lwjgl", flags.plain("-Dorg.lwjgl.util.DebugAllocator=true")));
    Ratios.print("Every block / LWJGL's debug allocator", ours, lwjgl, "ns", "at most 0.8");
    double profiler = unsafe(flags.profiler("nativemem"));
    Ratios.print("Every block / async-profiler's nativemem", ours, profiler, "ns", "aim: below 1");
  }

  void netty() throws RunnerException {
    double ours = time(of("Allocation.netty", flags.agent("")));
    double paranoid =
        time(of("Allocation.netty", flags.plain("-Dio.netty.leakDetection.level=paranoid")));
    Ratios.print(
        "Every Netty buffer / Netty's paranoid level", ours, paranoid, "ns", "at most 0.7");
  }

  void sampled() throws RunnerException, IOException {
    double ours = unsafe(flags.agent("sample=512k"));
    double profiler = unsafe(flags.profiler("nativemem=512k"));
    Ratios.print("sample=512k / async-profiler at 512k", ours, profiler, "ns", "at most 0.25");
  }

  void idle() throws RunnerException {
    double ours = unsafe(flags.idleAgent());
    Ratios.print("No recording / no agent", ours, unsafe(flags.plain()), "ns", "at most 1.25");
  }

  void access() throws RunnerException {
    for (String slots : List.of("1048576", "4096")) {
      Ratios.print(
          "Checked table of " + slots + " slots / no agent",
          time(of("OffHeapTable.update", flags.agent("")).param("slots", slots)),
          time(of("OffHeapTable.update", flags.plain()).param("slots", slots)),
          "ns",
          "at most 2");
    }
  }

  void threads() throws RunnerException {
    scaling("Two threads / one", flags.agent(""), "at least 1.7, or as with no agent");
    scaling("Two threads / one, with no agent", flags.plain(), "none");
  }

  void millionLive() throws RunnerException {
    Ratios.print(
        "A million live blocks / a thousand",
        time(of("Allocation.unsafe", flags.agent("")).param("live", "1000000")),
        time(of("Allocation.unsafe", flags.agent("")).param("live", "1000")),
        "ns",
        "at most 1.5");
  }

  private void scaling(String title, List<String> jvm, String target) throws RunnerException {
    double two = 2000 / time(of("Allocation.unsafe", jvm).threads(2));
    Ratios.print(title, two, 1000 / unsafe(jvm), "per us", target);
  }

  private static double unsafe(List<String> jvm) throws RunnerException {
    return time(of("Allocation.unsafe", jvm));
  }

  private static ChainedOptionsBuilder of(String benchmark, List<String> jvm) {
    return new OptionsBuilder()
        .include(benchmark + "$")
        .jvmArgs(jvm.toArray(String[]::new))
        .mode(Mode.AverageTime)
        .timeUnit(TimeUnit.NANOSECONDS)
        .forks(FORKS)
        .warmupIterations(4)
        .warmupTime(TimeValue.seconds(1))
        .measurementIterations(5)
        .measurementTime(TimeValue.seconds(1))
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT);
  }

  private static double time(ChainedOptionsBuilder options) throws RunnerException {
    return new Runner(options.build())
        .runSingle()
        .getPrimaryResult()
        .getStatistics()
        .getPercentile(50);
  }
}
