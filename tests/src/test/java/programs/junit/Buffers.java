package programs.junit;

import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.memwake.junit.AllocationFailureTest;
import dev.memwake.junit.MemoryChecked;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.DefaultEventLoop;
import io.netty.channel.EventLoop;
import io.netty.channel.local.LocalAddress;
import io.netty.channel.local.LocalChannel;
import io.netty.channel.local.LocalServerChannel;
import io.netty.handler.codec.FixedLengthFrameDecoder;
import io.netty.util.IllegalReferenceCountException;
import io.netty.util.ReferenceCountUtil;
import java.nio.ByteBuffer;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

@MemoryChecked
class Buffers {
  private static final ByteBufAllocator POOL = PooledByteBufAllocator.DEFAULT;

  @Test
  @MemoryChecked(maxPeakBytes = 4096)
  void growsAndReleases() {
    POOL.directBuffer(16).writeZero(4096).release();
  }

  @Test
  void retainsOnceTooOften() {
    POOL.directBuffer(48).retain().release();
  }

  @Test
  void swallowsACallAfterRelease() {
    ByteBuf buffer = POOL.directBuffer(8);
    buffer.release();
    try {
      buffer.getByte(0);
    } catch (IllegalReferenceCountException swallowed) {
      // As a pipeline does, which only logs it.
    }
  }

  @Test
  void assertsItsRefusals() {
    ByteBuf buffer = POOL.directBuffer(8);
    buffer.release();
    assertThrows(IllegalReferenceCountException.class, () -> buffer.getByte(0));
    assertThrows(IllegalReferenceCountException.class, buffer::release);
  }

  @Test
  void assertsAnotherExceptionWhileOneIsSwallowed() {
    ByteBuf buffer = POOL.directBuffer(8);
    buffer.release();
    assertThrows(
        IllegalStateException.class,
        () -> {
          ReferenceCountUtil.safeRelease(buffer);
          throw new IllegalStateException();
        });
  }

  @Test
  void writesThroughAStaleView() {
    ByteBuf buffer = POOL.directBuffer(8);
    ByteBuffer view = buffer.nioBuffer(0, 8);
    buffer.release();
    view.put(2, (byte) 1);
  }

  @AllocationFailureTest
  void losesTheHeader() {
    ByteBuf header = POOL.heapBuffer(4);
    ByteBuf body = POOL.directBuffer(64);
    header.release();
    body.release();
  }

  @MemoryChecked
  static class Late {
    @Test
    void releasesOnTheEventLoop() {
      EventLoop loop = new DefaultEventLoop(Executors.defaultThreadFactory());
      ByteBuf buffer = POOL.directBuffer(8);
      loop.schedule(
          () -> {
            buffer.release();
            loop.shutdownGracefully(0, 0, TimeUnit.SECONDS);
          },
          200,
          TimeUnit.MILLISECONDS);
    }
  }

  /** Its connection outlives its tests, and so does what the decoder has not yet passed on. */
  @MemoryChecked
  @TestMethodOrder(MethodOrderer.OrderAnnotation.class)
  static class Server {
    private static EventLoop loop;
    private static Channel client;

    @BeforeAll
    static void connect() throws InterruptedException {
      loop = new DefaultEventLoop();
      LocalAddress address = new LocalAddress(Server.class);
      new ServerBootstrap()
          .group(loop)
          .channel(LocalServerChannel.class)
          .childHandler(new FixedLengthFrameDecoder(100))
          .bind(address)
          .sync();
      client =
          new Bootstrap()
              .group(loop)
              .channel(LocalChannel.class)
              .handler(new ChannelInboundHandlerAdapter())
              .connect(address)
              .sync()
              .channel();
    }

    @Test
    @Order(1)
    void sendsHalfAFrame() throws InterruptedException {
      client.writeAndFlush(POOL.directBuffer(50).writeZero(50)).sync();
    }

    @Test
    void queuesABufferThatItHasRetained() {
      client.write(POOL.directBuffer(33).writeZero(1).retain());
    }

    @AfterAll
    static void stop() throws InterruptedException {
      client.close().sync();
      loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).sync();
    }
  }
}
