package benchmarks;

import static programs.memory.Raw.UNSAFE;

import io.netty.buffer.ByteBufAllocator;
import java.util.Arrays;
import org.lwjgl.system.MemoryUtil;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** An allocation and a free of 256 bytes, called from 35 frames down. */
@State(Scope.Benchmark)
@OperationsPerInvocation(Allocation.PAIRS)
public class Allocation {
  static final int PAIRS = 1000;

  private static final int SIZE = 256;
  private static final int FRAMES = 35;

  private static int framesToAdd = -1;

  /** Blocks that stay live throughout. */
  @Param("0")
  public int live;

  private long[] held;

  @Setup
  public void hold() {
    held = new long[live];
    Arrays.setAll(held, i -> UNSAFE.allocateMemory(SIZE));
  }

  @Benchmark
  public void unsafe() {
    atDepth(
        () -> {
          for (int i = 0; i < PAIRS; i++) {
            UNSAFE.freeMemory(UNSAFE.allocateMemory(SIZE));
          }
        });
  }

  @Benchmark
  public void lwjgl() {
    atDepth(
        () -> {
          for (int i = 0; i < PAIRS; i++) {
            MemoryUtil.nmemFree(MemoryUtil.nmemAlloc(SIZE));
          }
        });
  }

  @Benchmark
  public void netty() {
    atDepth(
        () -> {
          for (int i = 0; i < PAIRS; i++) {
            ByteBufAllocator.DEFAULT.directBuffer(SIZE).release();
          }
        });
  }

  private static void atDepth(Runnable work) {
    if (framesToAdd < 0) {
      framesToAdd = FRAMES - 2 - new Throwable().getStackTrace().length;
    }
    descend(framesToAdd, work);
  }

  private static void descend(int frames, Runnable work) {
    if (frames > 0) {
      descend(frames - 1, work);
    } else {
      work.run();
    }
  }
}
