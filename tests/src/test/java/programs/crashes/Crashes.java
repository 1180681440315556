package programs.crashes;

import static programs.memory.Raw.UNSAFE;

import java.io.IOException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Programs that end the JVM, and one that only looks as if it might. */
public final class Crashes {
  private static final int SIZE = 8 << 20;

  private Crashes() {}

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "null" -> read(24);
      case "stale-pointer" -> followAStalePointerWhenHot();
      case "unmapped" -> read(addressOf(unmap(map())) + 64);
      case "unmapped-in-c" -> callC(args[1], addressOf(unmap(map())) + 64);
      case "null-in-c" -> callC(args[1], 0);
      default -> mapAgainAndAgain();
    }
  }

  static long read(long address) {
    return UNSAFE.getLong(address);
  }

  static void followAStalePointerWhenHot() {
    long node = UNSAFE.allocateMemory(16);
    UNSAFE.putLong(node, node);
    for (int i = 0; i < 200_000; i++) {
      read(read(node));
    }
    UNSAFE.freeMemory(node);
    read(read(node) + 8);
  }

  static void callC(String library, long address) {
    System.load(library);
    checksum(address);
  }

  static ByteBuffer map() throws IOException {
    Path path = Files.createTempFile("mapped", "");
    try (FileChannel file =
        FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      return file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
    }
  }

  static ByteBuffer unmap(ByteBuffer buffer) {
    UNSAFE.invokeCleaner(buffer);
    return buffer;
  }

  /** The system gives the same addresses to the next mapping, and to a large block. */
  static void mapAgainAndAgain() throws Exception {
    for (int i = 0; i < 20; i++) {
      ByteBuffer buffer = map();
      read(addressOf(buffer) + SIZE / 2);
      unmap(buffer);
      long block = UNSAFE.allocateMemory(SIZE / 2);
      read(block + SIZE / 4);
      UNSAFE.freeMemory(block);
    }
  }

  @SuppressWarnings("deprecation")
  private static long addressOf(Buffer buffer) throws NoSuchFieldException {
    return UNSAFE.getLong(
        buffer, UNSAFE.objectFieldOffset(Buffer.class.getDeclaredField("address")));
  }

  private static native int checksum(long address);
}
