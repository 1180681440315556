package programs.verdicts;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A cache fills the limit on direct memory. A small request then fails, and the program goes on.
 */
public final class Shortage {
  static final List<ByteBuffer> TILES = new ArrayList<>();
  static ByteBuffer header = ByteBuffer.allocateDirect(1 << 10);

  public static void main(String[] args) {
    for (int i = 0; i < 15; i++) {
      loadTile();
    }
    try {
      respond();
    } catch (OutOfMemoryError e) {
      TILES.clear();
    }
  }

  static void loadTile() {
    TILES.add(ByteBuffer.allocateDirect(1 << 20));
  }

  static void respond() {
    ByteBuffer.allocateDirect(1 << 20);
  }
}
