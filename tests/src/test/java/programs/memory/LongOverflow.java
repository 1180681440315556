package programs.memory;

import static programs.memory.Raw.UNSAFE;

import java.util.Arrays;

/** Overflows one block so far that the write runs into the next. */
public final class LongOverflow {
  public static void main(String[] args) {
    long[] blocks = new long[200];
    Arrays.setAll(blocks, i -> UNSAFE.allocateMemory(1000));
    Arrays.sort(blocks);
    int culprit = 0;
    while (blocks[culprit + 1] - blocks[culprit] > 1100) {
      culprit++;
    }
    for (int offset = 0; offset < 1500; offset++) {
      UNSAFE.putByte(blocks[culprit] + offset, (byte) 1);
    }
    Arrays.stream(blocks).forEach(UNSAFE::freeMemory);
  }
}
