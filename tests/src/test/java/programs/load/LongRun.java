package programs.load;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import programs.vendor.Memory;

/** Makes 30 million short-lived blocks through a library, and gains 60 MB in a list beside them. */
public final class LongRun {
  public static final int SURVIVORS = 3000;
  private static final int LIVES_PER_SURVIVOR = 10_000;
  private static final List<ByteBuffer> KEPT = new ArrayList<>();

  private LongRun() {}

  public static void main(String[] arguments) {
    for (int survivor = 0; survivor < SURVIVORS; survivor++) {
      for (int i = 0; i < LIVES_PER_SURVIVOR; i++) {
        Memory.give(Memory.take(256));
      }
      KEPT.add(Memory.buffer(20_000));
    }
  }
}
