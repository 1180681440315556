package programs.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Uses views in each bulk way. With an argument, their memory is released first. */
public final class StaleViews {
  interface Use {
    void of(ByteBuffer view) throws IOException;
  }

  private static boolean buggy;
  private static FileChannel file;
  private static DatagramChannel socket;

  private StaleViews() {}

  public static void main(String[] args) throws Exception {
    buggy = args.length > 0;
    file =
        FileChannel.open(
            Path.of("log"),
            StandardOpenOption.CREATE,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE);
    socket =
        DatagramChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    pooled(StaleViews::toArray);
    pooled(StaleViews::fromArray);
    pooled(StaleViews::toBuffer);
    pooled(StaleViews::fromBuffer);
    pooled(StaleViews::write);
    pooled(StaleViews::gather);
    pooled(StaleViews::read);
    pooled(StaleViews::send);
    pooled(StaleViews::receive);
    cleaned(StaleViews::toArray);
    cleaned(StaleViews::write);
    // Enough to send memory through the quarantine and back, beside buffers that still wait there.
    buggy = false;
    for (int i = 0; i < 10_000; i++) {
      pooled(StaleViews::toArray);
    }
  }

  private static void pooled(Use use) throws IOException {
    ByteBuf buffer = PooledByteBufAllocator.DEFAULT.directBuffer(64).writeZero(64);
    ByteBuffer view = buffer.nioBuffer(16, 32);
    if (buggy) {
      buffer.release();
    }
    use.of(view);
    if (!buggy) {
      buffer.release();
    }
  }

  private static void cleaned(Use use) throws Exception {
    ByteBuffer buffer = ByteBuffer.allocateDirect(64);
    if (buggy) {
      Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
      unsafe.setAccessible(true);
      unsafe
          .getType()
          .getMethod("invokeCleaner", ByteBuffer.class)
          .invoke(unsafe.get(null), buffer);
    }
    use.of(buffer.slice(16, 32));
  }

  private static void toArray(ByteBuffer view) {
    view.get(new byte[32]);
  }

  private static void fromArray(ByteBuffer view) {
    view.put(new byte[32]);
  }

  private static void toBuffer(ByteBuffer view) {
    ByteBuffer.allocate(32).put(view);
  }

  private static void fromBuffer(ByteBuffer view) {
    view.put(ByteBuffer.allocate(32));
  }

  private static void write(ByteBuffer view) throws IOException {
    file.write(view);
  }

  private static void gather(ByteBuffer view) throws IOException {
    file.write(new ByteBuffer[] {ByteBuffer.allocate(1), view});
  }

  private static void read(ByteBuffer view) throws IOException {
    file.read(view, 0);
  }

  private static void send(ByteBuffer view) throws IOException {
    socket.send(view, socket.getLocalAddress());
  }

  private static void receive(ByteBuffer view) throws IOException {
    socket.receive(view);
  }
}
