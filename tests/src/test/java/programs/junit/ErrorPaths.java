package programs.junit;

import static java.nio.file.StandardOpenOption.READ;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;
import static programs.memory.Raw.UNSAFE;

import dev.memwake.Block;
import dev.memwake.TrackingAllocator;
import dev.memwake.junit.AllocationFailureTest;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

class ErrorPaths {
  /** What each source threw, to be compared with what it throws when it really has no memory. */
  private static final List<String> THROWN = new ArrayList<>();

  private Block setUp;

  static final class Table {
    static final long ADDRESS = UNSAFE.allocateMemory(8);
  }

  @BeforeEach
  void open(TrackingAllocator heap) {
    setUp = heap.malloc(1);
  }

  @AfterEach
  void close() {
    setUp.free();
  }

  @AfterAll
  static void tell() {
    System.out.println("thrown: " + THROWN);
  }

  @AllocationFailureTest
  void careful(TrackingAllocator heap) {
    UNSAFE.putByte(Table.ADDRESS, (byte) 0);
    try (Block first = heap.malloc(1);
        Block second = heap.malloc(2)) {
      assertEquals(3, first.size() + second.size());
    }
  }

  @AllocationFailureTest
  void careless(TrackingAllocator heap) {
    try (Block first = heap.malloc(1)) {
      Block second = heap.malloc(2);
      heap.malloc(3).free();
      second.free();
      heap.malloc(4).free();
    }
  }

  @AllocationFailureTest
  void wrongWhenNothingFails(TrackingAllocator heap) {
    heap.malloc(1).free();
    fail("its own");
  }

  @AllocationFailureTest(maxAllocations = 2)
  void tooLong(TrackingAllocator heap) {
    for (int i = 0; i < 5; i++) {
      heap.malloc(1).free();
    }
  }

  @AllocationFailureTest
  void allocatesNothing() {}

  @AllocationFailureTest
  void ofTheJdk(@TempDir Path folder) throws IOException {
    Path file = Files.write(folder.resolve("file"), new byte[16]);
    long address = 0;
    try (FileChannel channel = FileChannel.open(file, READ)) {
      address = UNSAFE.allocateMemory(8);
      address = UNSAFE.reallocateMemory(address, 16);
      allocateDirect();
      UNSAFE.invokeCleaner(channel.map(FileChannel.MapMode.READ_ONLY, 0, 16));
      new Inflater().end();
      new Deflater().end();
    } catch (OutOfMemoryError | IOException failure) {
      THROWN.add(failure.getClass().getSimpleName());
    } finally {
      UNSAFE.freeMemory(address);
    }
  }

  private static void allocateDirect() {
    int size = 1 << 20;
    BufferPoolMXBean pool =
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .filter(bean -> bean.getName().equals("direct"))
            .findFirst()
            .orElseThrow();
    long before = pool.getTotalCapacity();
    try {
      UNSAFE.invokeCleaner(ByteBuffer.allocateDirect(size));
    } finally {
      if (pool.getTotalCapacity() >= before + size) {
        THROWN.add("with its bytes still reserved");
      }
    }
  }
}
