package benchmarks;

import java.lang.foreign.Arena;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** One life of a confined arena with one segment. */
public class ArenaAllocation {
  @Benchmark
  @OperationsPerInvocation(Allocation.LIVES)
  public void arena(Allocation depth) {
    depth.repeat(
        () -> {
          try (Arena arena = Arena.ofConfined()) {
            arena.allocate(depth.size);
          }
        });
  }
}
