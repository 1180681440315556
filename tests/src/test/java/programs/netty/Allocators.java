package programs.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.ArrayList;
import java.util.List;

/** Each way to get a buffer that must be released. */
final class Allocators {
  record Kind(ByteBufAllocator allocator, boolean direct) {}

  private Allocators() {}

  static List<Kind> all() throws ReflectiveOperationException {
    List<Kind> kinds = new ArrayList<>();
    kinds.add(new Kind(PooledByteBufAllocator.DEFAULT, true));
    kinds.add(new Kind(PooledByteBufAllocator.DEFAULT, false));
    kinds.add(new Kind(UnpooledByteBufAllocator.DEFAULT, true));
    kinds.add(new Kind(new PooledByteBufAllocator(true, 0, 0, 8192, 9, 0, 0, false), true));
    try {
      String name = ByteBuf.class.getPackageName() + ".AdaptiveByteBufAllocator";
      var adaptive = (ByteBufAllocator) Class.forName(name).getConstructor().newInstance();
      kinds.add(new Kind(adaptive, true));
      kinds.add(new Kind(adaptive, false));
    } catch (ClassNotFoundException olderNetty) {
      // It came in 4.1.110.
    }
    return kinds;
  }
}
