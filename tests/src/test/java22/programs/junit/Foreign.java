package programs.junit;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.memwake.junit.AllocationFailureTest;
import dev.memwake.junit.MemoryChecked;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.junit.jupiter.api.Test;

@MemoryChecked
class Foreign {
  private static final MethodHandle MALLOC =
      link("malloc", FunctionDescriptor.of(ADDRESS, JAVA_LONG));
  private static final MethodHandle REALLOC =
      link("realloc", FunctionDescriptor.of(ADDRESS, ADDRESS, JAVA_LONG));
  private static final MethodHandle FREE = link("free", FunctionDescriptor.ofVoid(ADDRESS));

  @Test
  void leavesAnArenaOpen() {
    Arena.ofConfined().allocate(40);
  }

  @Test
  void usesArenasThatNeedNoClosing() {
    Arena.ofAuto().allocate(1);
    Arena.global().allocate(1);
  }

  @Test
  void mayHandItsBlockToC() throws Throwable {
    MALLOC.invoke(1L);
  }

  @Test
  void leaksInAVirtualThread() throws InterruptedException {
    Thread.ofVirtual().start(() -> Arena.ofShared().allocate(41)).join();
  }

  @AllocationFailureTest
  void losesTheBlockThatReallocKept() throws Throwable {
    try (Arena arena = Arena.ofConfined()) {
      arena.allocate(1);
      FREE.invoke(checked(MALLOC.invoke(1L)));
      MemorySegment block = checked(MALLOC.invoke(2L));
      FREE.invoke(checked(REALLOC.invoke(block, 3L)));
    }
  }

  private static MemorySegment checked(Object pointer) {
    if (pointer.equals(MemorySegment.NULL)) {
      throw new IllegalStateException("no memory");
    }
    return (MemorySegment) pointer;
  }

  private static MethodHandle link(String name, FunctionDescriptor descriptor) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().find(name).orElseThrow(), descriptor);
  }
}
