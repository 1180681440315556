package demo;

import static demo.RawMemory.UNSAFE;

import java.util.HashMap;
import java.util.Map;

/** Knows nothing of Memwake. It caches pixels off the heap, and never lets one go. */
@SuppressWarnings("removal") // Unsafe is on its way out, but it is what programs use today.
public final class Thumbnails {
  private static final Map<Integer, Image> CACHE = new HashMap<>();

  private record Image(long pixels) {}

  private Thumbnails() {}

  public static void main(String[] args) {
    for (int request = 0; request < 1000; request++) {
      CACHE.put(request, render());
    }
  }

  private static Image render() {
    return new Image(UNSAFE.allocateMemory(16_384));
  }
}
