package programs.memory;

import static programs.memory.Raw.UNSAFE;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import sun.misc.Unsafe;

/** One bug in each method, on a block whose size no other has. */
public final class UnsafeBugs {
  public static void main(String[] args) throws Exception {
    leak();
    leakAfterRealloc();
    overflowInAHotLoop();
    overread();
    underflowByAtomic();
    overflowByCopy();
    overreadByCopy();
    underflowByFill();
    readAfterFree();
    writeAfterRealloc();
    doubleFree();
    doubleFreeOfAHugeBlock();
    interiorFree();
    freeOfABuffersMemory();
    writeThroughACleanedBuffer();
    overflowOfABuffer();
  }

  static void leak() {
    for (int i = 0; i < 10; i++) {
      long block = UNSAFE.allocateMemory(100);
      if (i % 5 != 0) {
        UNSAFE.freeMemory(block);
      }
    }
  }

  static void leakAfterRealloc() {
    UNSAFE.reallocateMemory(UNSAFE.reallocateMemory(0, 1), 101);
  }

  static void overflowInAHotLoop() {
    long block = UNSAFE.allocateMemory(13);
    for (int i = 0; i < 1_000_000; i++) {
      UNSAFE.putByte(block + 13, (byte) i);
    }
    UNSAFE.freeMemory(block);
  }

  static void overread() {
    long block = UNSAFE.allocateMemory(14);
    UNSAFE.getLongVolatile(null, block + 8);
    UNSAFE.freeMemory(block);
  }

  static void underflowByAtomic() {
    long block = UNSAFE.allocateMemory(15);
    UNSAFE.getAndAddInt(null, block - 4, 1);
    UNSAFE.freeMemory(block);
  }

  static void overflowByCopy() {
    long block = UNSAFE.allocateMemory(16);
    UNSAFE.copyMemory(new byte[20], Unsafe.ARRAY_BYTE_BASE_OFFSET, null, block, 20);
    UNSAFE.freeMemory(block);
  }

  static void overreadByCopy() {
    long source = UNSAFE.allocateMemory(17);
    long target = UNSAFE.allocateMemory(64);
    UNSAFE.copyMemory(source, target, 18);
    UNSAFE.freeMemory(source);
    UNSAFE.freeMemory(target);
  }

  static void underflowByFill() {
    long block = UNSAFE.allocateMemory(18);
    UNSAFE.setMemory(block - 2, 20, (byte) 0);
    UNSAFE.freeMemory(block);
  }

  static void readAfterFree() {
    long block = UNSAFE.allocateMemory(19);
    UNSAFE.freeMemory(block);
    UNSAFE.getDouble(block + 8);
  }

  static void writeAfterRealloc() {
    long block = UNSAFE.allocateMemory(20);
    UNSAFE.freeMemory(UNSAFE.reallocateMemory(block, 21));
    UNSAFE.putOrderedInt(null, block, 1);
  }

  static void doubleFree() {
    long block = UNSAFE.allocateMemory(22);
    UNSAFE.freeMemory(block);
    UNSAFE.freeMemory(block);
  }

  static void doubleFreeOfAHugeBlock() {
    long block = UNSAFE.allocateMemory(200_000_000);
    UNSAFE.freeMemory(block);
    UNSAFE.freeMemory(block);
  }

  static void interiorFree() {
    UNSAFE.freeMemory(UNSAFE.allocateMemory(23) + 8);
  }

  static void freeOfABuffersMemory() throws Exception {
    ByteBuffer buffer = ByteBuffer.allocateDirect(24);
    UNSAFE.freeMemory(addressOf(buffer));
    UNSAFE.invokeCleaner(buffer);
  }

  static void writeThroughACleanedBuffer() {
    ByteBuffer buffer = ByteBuffer.allocateDirect(25);
    UNSAFE.invokeCleaner(buffer);
    buffer.put(3, (byte) 1);
  }

  static void overflowOfABuffer() throws Exception {
    ByteBuffer buffer = ByteBuffer.allocateDirect(26);
    UNSAFE.putShort(addressOf(buffer) + 25, (short) 1);
    UNSAFE.invokeCleaner(buffer);
  }

  static long addressOf(Buffer buffer) throws Exception {
    return UNSAFE.getLong(
        buffer, UNSAFE.objectFieldOffset(Buffer.class.getDeclaredField("address")));
  }
}
