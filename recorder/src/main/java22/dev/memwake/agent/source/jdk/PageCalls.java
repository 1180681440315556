package dev.memwake.agent.source.jdk;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.invoke.MethodType.methodType;

import dev.memwake.internal.heap.GuardPages;
import dev.memwake.internal.heap.UnsafeAccess;
import dev.memwake.internal.heap.UnsafeMemory;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.NullMarked;

/** Linux's {@code mmap} and {@code munmap}. */
@NullMarked
final class PageCalls implements GuardPages.Kernel {
  private static final int NO_ACCESS = 0;
  private static final int READ_AND_WRITE = 3;
  private static final int PRIVATE_AND_ANONYMOUS = 0x22;
  private static final int FIXED = 0x10;
  private static final long FAILED = -1;

  private final long pageSize = UnsafeMemory.pageSize();
  private final MethodHandle mmap;
  private final MethodHandle munmap;

  PageCalls() throws Throwable {
    this.mmap =
        link(
            "mmap",
            FunctionDescriptor.of(
                JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG));
    this.munmap = link("munmap", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG));
    // A first call loads classes, which a hook must not do.
    long page = map(pageSize);
    if (page != 0) {
      revoke(page, pageSize);
      unmap(page, pageSize);
    }
  }

  @Override
  public long pageSize() {
    return pageSize;
  }

  @Override
  public long map(long length) {
    long address = mmap(0, length, READ_AND_WRITE, PRIVATE_AND_ANONYMOUS);
    return address == FAILED ? 0 : address;
  }

  @Override
  public void revoke(long address, long length) {
    mmap(address, length, NO_ACCESS, PRIVATE_AND_ANONYMOUS | FIXED);
  }

  @Override
  public void unmap(long address, long length) {
    try {
      munmap.invokeExact(address, length);
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }

  private long mmap(long address, long length, int access, int flags) {
    try {
      return (long) mmap.invokeExact(address, length, access, flags, -1, 0L);
    } catch (Throwable e) {
      throw UnsafeAccess.unchecked(e);
    }
  }

  /** Below the public method, which would warn of native access and have the agent's own hooks. */
  private static MethodHandle link(String name, FunctionDescriptor type) throws Throwable {
    Linker linker = Linker.nativeLinker();
    MethodHandle link =
        UnsafeAccess.lookup()
            .findVirtual(
                Class.forName(DowncallSource.LINKER),
                "downcallHandle0",
                methodType(MethodHandle.class, FunctionDescriptor.class, Linker.Option[].class));
    MethodHandle unbound = (MethodHandle) link.invoke(linker, type);
    return unbound.bindTo(linker.defaultLookup().find(name).orElseThrow());
  }
}
