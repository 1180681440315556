package dev.memwake.agent.allocation;

import static java.util.Objects.requireNonNull;

import dev.memwake.internal.heap.UnsafeAccess;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A count of direct memory, and the most that it may reach. The JDK keeps one, and so may Netty.
 */
public record DirectLimit(AtomicLong used, long most) {
  /** Two of the largest chunks that Netty takes by default. */
  public static final long LEAST_HEADROOM = 32 << 20;

  public static DirectLimit ofJdk() {
    try {
      Object used = read(Class.forName("java.nio.Bits"), "TOTAL_CAPACITY");
      Object most = read(Class.forName("jdk.internal.misc.VM"), "directMemory");
      return new DirectLimit((AtomicLong) requireNonNull(used), (Long) requireNonNull(most));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JDK counts direct memory in another way", e);
    }
  }

  /** Null if this copy of Netty leaves the counting to the JDK. */
  public static @Nullable DirectLimit ofNetty(Class<?> platformDependent)
      throws ReflectiveOperationException {
    return read(platformDependent, "DIRECT_MEMORY_COUNTER") instanceof AtomicLong used
            && read(platformDependent, "DIRECT_MEMORY_LIMIT") instanceof Long most
        ? new DirectLimit(used, most)
        : null;
  }

  /**
   * Whether this many more bytes would come near the limit. The margin is wide, since a pool keeps
   * a chunk that held-back memory made it take, and cannot be refilled while it takes one.
   */
  public boolean isTight(long more) {
    return most - used.get() - more < Math.max(most / 2, LEAST_HEADROOM);
  }

  private static @Nullable Object read(Class<?> owner, String field)
      throws ReflectiveOperationException {
    return UnsafeAccess.lookup().unreflectVarHandle(owner.getDeclaredField(field)).get();
  }
}
