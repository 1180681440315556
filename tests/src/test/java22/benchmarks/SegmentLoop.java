package benchmarks;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Updates and sums 4,096 counters in a segment. */
@State(Scope.Thread)
public class SegmentLoop {
  private static final int COUNTERS = 4096;

  /** As the arena gave it, made from its address, or made from its address with no bound. */
  @Param({"ordinary", "raw", "unbounded"})
  public String kind;

  private MemorySegment counters;

  @Setup
  @SuppressWarnings("restricted")
  public void allocate() {
    counters = Arena.global().allocate(JAVA_INT, COUNTERS);
    if (!kind.equals("ordinary")) {
      long size = kind.equals("raw") ? counters.byteSize() : Long.MAX_VALUE;
      counters = MemorySegment.ofAddress(counters.address()).reinterpret(size);
    }
  }

  @Benchmark
  public int update() {
    MemorySegment segment = counters;
    int sum = 0;
    for (int index = 0; index < COUNTERS; index++) {
      int value = segment.getAtIndex(JAVA_INT, index) + 1;
      segment.setAtIndex(JAVA_INT, index, value);
      sum += value;
    }
    return sum;
  }
}
