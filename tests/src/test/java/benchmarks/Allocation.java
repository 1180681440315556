package benchmarks;

import static programs.memory.Raw.UNSAFE;

import dev.memwake.TrackingAllocator;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.zip.Inflater;
import org.lwjgl.system.MemoryUtil;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import programs.vendor.Memory;

/** One life of a block, some frames down. */
@State(Scope.Benchmark)
@OperationsPerInvocation(Allocation.LIVES)
public class Allocation {
  static final int LIVES = 200;

  private static final int GROWTH_STEP = 16 << 10;

  @Param("256")
  public int size;

  @Param("35")
  public int frames;

  /** Blocks that stay live throughout. */
  @Param("0")
  public int live;

  private final SplittableRandom random = new SplittableRandom(1);
  private long[] held;
  private int framesToAdd = -1;

  private static final class Library {
    static final TrackingAllocator ALLOCATOR = TrackingAllocator.create();
  }

  @Setup
  public void hold() {
    held = new long[live];
    Arrays.setAll(held, i -> UNSAFE.allocateMemory(size));
  }

  @Benchmark
  public void unsafe() {
    repeat(
        () -> {
          long address = UNSAFE.allocateMemory(size);
          UNSAFE.putByte(address, (byte) 1);
          UNSAFE.freeMemory(address);
        });
  }

  @Benchmark
  public void throughALibrary() {
    repeat(
        () -> {
          long address = Memory.take(size);
          UNSAFE.putByte(address, (byte) 1);
          Memory.give(address);
        });
  }

  /** Replaces one of the live blocks at random, with one of up to that size. */
  @Benchmark
  public void mixed() {
    repeat(
        () -> {
          int slot = random.nextInt(live);
          UNSAFE.freeMemory(held[slot]);
          held[slot] = UNSAFE.allocateMemory(1 + random.nextInt(size));
          UNSAFE.putByte(held[slot], (byte) 1);
        });
  }

  /** Its calls of {@code Unsafe} have no tag, just as none has after an attach. */
  @Benchmark
  public void untagged() {
    repeat(() -> Indirect.free(Indirect.allocate(size)));
  }

  @Benchmark
  public void growth() {
    repeat(
        () -> {
          long address = 0;
          for (long bytes = GROWTH_STEP; bytes <= size; bytes += GROWTH_STEP) {
            address = UNSAFE.reallocateMemory(address, bytes);
            UNSAFE.putByte(address + bytes - 1, (byte) 1);
          }
          UNSAFE.freeMemory(address);
        });
  }

  @Benchmark
  public void direct() {
    repeat(() -> UNSAFE.invokeCleaner(ByteBuffer.allocateDirect(size)));
  }

  @Benchmark
  public void dropped() {
    repeat(() -> ByteBuffer.allocateDirect(size));
  }

  @Benchmark
  public void inflater() {
    repeat(() -> new Inflater().end());
  }

  @Benchmark
  public void library() {
    repeat(() -> Library.ALLOCATOR.malloc(size).free());
  }

  @Benchmark
  public void lwjgl() {
    repeat(() -> MemoryUtil.nmemFree(MemoryUtil.nmemAlloc(size)));
  }

  @Benchmark
  public void netty() {
    repeat(() -> ByteBufAllocator.DEFAULT.directBuffer(size).writeLong(1).release());
  }

  final void repeat(Runnable life) {
    if (framesToAdd < 0) {
      framesToAdd = frames - 2 - new Throwable().getStackTrace().length;
    }
    descend(framesToAdd, life);
  }

  private static void descend(int frames, Runnable life) {
    if (frames > 0) {
      descend(frames - 1, life);
    } else {
      for (int i = 0; i < LIVES; i++) {
        life.run();
      }
    }
  }
}
