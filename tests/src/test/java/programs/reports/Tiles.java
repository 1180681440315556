package programs.reports;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static programs.memory.Raw.UNSAFE;

import dev.memwake.Block;
import dev.memwake.MemoryError;
import dev.memwake.TrackingAllocator;
import dev.memwake.Zombies;

/**
 * Leaks as many tiles and thumbnails as it is told to, and with a third argument misuses memory.
 */
public final class Tiles {
  public static final String THREAD = "</script><img src=x onerror=alert(1)>{{data}}\033[2J\u202e";

  private static final TrackingAllocator HEAP = TrackingAllocator.create();

  private Tiles() {}

  public static void main(String[] args) {
    Thread.currentThread().setName(THREAD);
    warmUp();
    for (int i = 0; i < Integer.parseInt(args[0]); i++) {
      render();
    }
    for (int i = 0; i < Integer.parseInt(args[1]); i++) {
      thumbnail();
    }
    if (args.length > 2) {
      misuse();
    }
  }

  private static void warmUp() {
    HEAP.malloc(50_000).free();
  }

  private static void render() {
    decode(1000);
  }

  private static void thumbnail() {
    decode(100);
  }

  private static void decode(int size) {
    HEAP.malloc(size);
  }

  private static void misuse() {
    Block label = label();
    survive(label::free);
    survive(label::free);
    Runnable task = Zombies.track(Runnable.class, () -> {});
    Zombies.release(task);
    survive(task);
  }

  private static Block label() {
    Block label = HEAP.malloc(4);
    byte[] text = "tile!".getBytes(US_ASCII);
    for (int i = 0; i < text.length; i++) {
      long address = label.address() + i;
      byte letter = text[i];
      survive(() -> UNSAFE.putByte(address, letter));
    }
    return label;
  }

  private static void survive(Runnable bug) {
    try {
      bug.run();
    } catch (MemoryError e) {
      System.out.println(e.kind());
    }
  }
}
