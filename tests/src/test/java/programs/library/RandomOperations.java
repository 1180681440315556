package programs.library;

import dev.memwake.Block;
import dev.memwake.TrackingAllocator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import jdk.jfr.FlightRecorder;

/**
 * Four threads allocate, move and free each other's blocks at random. The slots are the model: it
 * prints each block that they hold at the end as {@code site address size}.
 */
public final class RandomOperations {
  private static final TrackingAllocator HEAP = TrackingAllocator.create();
  private static final AtomicReferenceArray<Held> SLOTS = new AtomicReferenceArray<>(500);

  private record Held(String site, Block block) {}

  public static void main(String[] args) throws Exception {
    SplittableRandom seed = new SplittableRandom(Long.parseLong(args[0]));
    List<Callable<Void>> workers =
        IntStream.range(0, 4).mapToObj(i -> worker(seed.split(), i == 0)).toList();
    var threads = Executors.newFixedThreadPool(workers.size());
    for (Future<Void> worker : threads.invokeAll(workers)) {
      worker.get();
    }
    threads.shutdown();
    for (int i = 0; i < SLOTS.length(); i++) {
      Held held = SLOTS.get(i);
      if (held != null) {
        System.out.println(held.site() + " " + held.block().address() + " " + held.block().size());
      }
    }
  }

  private static Callable<Void> worker(SplittableRandom random, boolean rotatesChunks) {
    return () -> {
      for (int step = 0; step < 5000; step++) {
        int slot = random.nextInt(SLOTS.length());
        Held taken = SLOTS.getAndSet(slot, null);
        Held next = taken == null ? allocate(random) : change(taken, random);
        Held displaced = next == null ? null : SLOTS.getAndSet(slot, next);
        if (displaced != null) {
          displaced.block().close();
        }
        if (rotatesChunks && step % 1500 == 0) {
          Path dump = Files.createTempFile("rotation", ".jfr");
          FlightRecorder.getFlightRecorder().getRecordings().get(0).dump(dump);
        }
      }
      return null;
    };
  }

  private static Held allocate(SplittableRandom random) {
    return switch (random.nextInt(3)) {
      case 0 -> malloc(random.nextInt(2000));
      case 1 -> calloc(random.nextInt(50));
      default -> aligned(random.nextInt(100), 1L << random.nextInt(10));
    };
  }

  private static Held change(Held held, SplittableRandom random) {
    switch (random.nextInt(3)) {
      case 0 -> held.block().free();
      case 1 -> HEAP.free(held.block().address());
      default -> {
        return realloc(held.block(), random.nextInt(3000));
      }
    }
    return null;
  }

  private static Held malloc(int size) {
    return new Held("malloc", HEAP.malloc(size));
  }

  private static Held calloc(int count) {
    return new Held("calloc", HEAP.calloc(count, 12));
  }

  private static Held aligned(int size, long alignment) {
    return new Held("aligned", HEAP.malloc(size, alignment));
  }

  private static Held realloc(Block block, int size) {
    return new Held("realloc", HEAP.realloc(block, size));
  }
}
