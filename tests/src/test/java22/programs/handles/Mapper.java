package programs.handles;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.invoke.MethodHandle;

/** Maps memory as allocators do. With an argument, it also loses some and uses some too late. */
public final class Mapper {
  private static final long UNIT = 1 << 16;
  private static final int READ_WRITE = 3;
  private static final int PRIVATE_ANONYMOUS = 0x22;
  private static final int FIXED = 0x10;
  private static final int MAY_MOVE = 1;

  private static final MethodHandle MMAP =
      link("mmap", JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG);
  private static final MethodHandle MUNMAP = link("munmap", JAVA_LONG, JAVA_LONG);
  private static final MethodHandle MREMAP =
      link("mremap", JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT);
  private static final MethodHandle MADVISE = link("madvise", JAVA_LONG, JAVA_LONG, JAVA_INT);

  private Mapper() {}

  public static void main(String[] args) throws Throwable {
    trimAndPunch();
    commitInAReservation();
    grow();
    for (int i = 0; i < 3; i++) {
      long address = region();
      if (i == 0 || args.length == 0) {
        MUNMAP.invoke(address, UNIT);
      }
    }
    if (args.length > 0) {
      long address = scratch();
      MUNMAP.invoke(address, UNIT);
      advise(address);
    }
  }

  private static void trimAndPunch() throws Throwable {
    long start = (long) MMAP.invoke(0, 5 * UNIT - 100, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
    MUNMAP.invoke(start, UNIT);
    MUNMAP.invoke(start + 2 * UNIT, UNIT);
    MUNMAP.invoke(start + 1, UNIT);
    advise(start + UNIT);
    MUNMAP.invoke(start + 3 * UNIT, 2 * UNIT - 1);
    MUNMAP.invoke(start + UNIT, UNIT);
  }

  private static void commitInAReservation() throws Throwable {
    long start = (long) MMAP.invoke(0, 1L << 36, 0, PRIVATE_ANONYMOUS, -1, 0);
    MMAP.invoke(start + UNIT, UNIT, READ_WRITE, PRIVATE_ANONYMOUS | FIXED, -1, 0);
  }

  private static void grow() throws Throwable {
    long small = (long) MMAP.invoke(0, UNIT, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
    MUNMAP.invoke((long) MREMAP.invoke(small, UNIT, 100 * UNIT, MAY_MOVE), 100 * UNIT);
  }

  private static long region() throws Throwable {
    return (long) MMAP.invoke(0, UNIT, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
  }

  private static long scratch() throws Throwable {
    return (long) MMAP.invoke(0, UNIT, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
  }

  private static void advise(long address) throws Throwable {
    MADVISE.invoke(address, UNIT, 0);
  }

  @SuppressWarnings("restricted")
  private static MethodHandle link(String name, MemoryLayout... parameters) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(
        linker.defaultLookup().find(name).orElseThrow(),
        FunctionDescriptor.of(JAVA_LONG, parameters));
  }
}
