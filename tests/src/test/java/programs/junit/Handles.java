package programs.junit;

import com.sun.jna.Memory;
import dev.memwake.junit.AllocationFailureTest;
import dev.memwake.junit.MemoryChecked;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Inflater;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.lwjgl.system.MemoryUtil;

@MemoryChecked
class Handles {
  private static final List<Inflater> SPARE = new ArrayList<>();

  @Test
  void dropsAnInflater() {
    new Inflater();
  }

  @Test
  void keepsAnInflaterForReuse() {
    Inflater inflater = new Inflater();
    inflater.setInput(new byte[1]);
    inflater.reset();
    SPARE.add(inflater);
  }

  @MemoryChecked
  static class Initializer {
    static final int CHECKSUM = new Inflater().getAdler();

    @RepeatedTest(2)
    void innocent() {
      System.gc();
    }
  }

  @MemoryChecked
  static class OneBug {
    @RepeatedTest(3)
    void drops() {
      new Inflater();
    }
  }

  @AllocationFailureTest
  void jna() {
    try (Memory first = new Memory(1)) {
      Memory second = new Memory(2);
      new Memory(3).close();
      second.close();
    }
  }

  @AllocationFailureTest
  @EnabledOnOs(value = OS.LINUX, architectures = "amd64")
  void lwjgl() {
    ByteBuffer first = MemoryUtil.memAlloc(1);
    MemoryUtil.memFree(MemoryUtil.memCalloc(2));
    MemoryUtil.memFree(first);
  }

  @AllocationFailureTest
  void arrow() {
    try (BufferAllocator root = new RootAllocator()) {
      root.buffer(8).close();
    } catch (OutOfMemoryException refused) {
      System.out.println("arrow threw its own exception");
    }
  }
}
