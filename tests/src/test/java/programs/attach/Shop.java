package programs.attach;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/**
 * A Netty server under a steady load of its own on loopback. It has old caches, and keeps a buffer
 * from each request. It runs until its standard input ends, and then says how the requests went.
 */
public final class Shop {
  public static final int IMAGES = 24;
  public static final int IMAGE_BYTES = 1 << 20;
  public static final int BANNERS = 50;
  public static final int BANNER_BYTES = 4096;

  /** Large, so that the default sampling picks some hundreds in a short attach. */
  private static final int RECEIPT_BYTES = 256 << 10;

  private static final int MOST_REQUESTS = 4000;
  private static final long NANOS_APART = TimeUnit.MILLISECONDS.toNanos(15);
  private static final String BODY = "thank you";
  private static final String RESPONSE = "HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n" + BODY;

  private static final Map<Integer, ByteBuffer> IMAGE_CACHE = new HashMap<>();
  private static final List<ByteBuf> BANNER_CACHE = new ArrayList<>();
  private static final Queue<ByteBuf> RECEIPTS = new ConcurrentLinkedQueue<>();

  private Shop() {}

  private static final class Checkout extends SimpleChannelInboundHandler<FullHttpRequest> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
      RECEIPTS.add(context.alloc().directBuffer(RECEIPT_BYTES).writeLong(0));
      ByteBuf body = ByteBufUtil.writeAscii(context.alloc(), BODY);
      var response = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK, body);
      response.headers().setInt("content-length", BODY.length());
      context.writeAndFlush(response);
    }
  }

  @SuppressWarnings("deprecation") // The one event loop group that Netty 4.1 and 4.2 both have.
  public static void main(String[] args) throws Exception {
    for (int i = 0; i < IMAGES; i++) {
      IMAGE_CACHE.put(i, ByteBuffer.allocateDirect(IMAGE_BYTES).asReadOnlyBuffer());
    }
    for (int i = 0; i < BANNERS; i++) {
      BANNER_CACHE.add(ByteBufAllocator.DEFAULT.directBuffer(BANNER_BYTES));
    }
    EventLoopGroup loop = new NioEventLoopGroup(1);
    CompletableFuture<Void> ended = CompletableFuture.runAsync(Shop::readInput);
    try (Socket socket = new Socket()) {
      socket.connect(serve(loop));
      int failed = request(socket);
      System.out.println("ready");
      long start = System.nanoTime();
      for (int sent = 0; sent < MOST_REQUESTS && !ended.isDone(); sent++) {
        failed += request(socket);
        // By the clock, so that a busy machine does not change the rate.
        TimeUnit.NANOSECONDS.sleep(start + sent * NANOS_APART - System.nanoTime());
      }
      System.out.println(failed + " failed");
    } finally {
      loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).sync();
    }
    System.exit(0);
  }

  private static void readInput() {
    new Scanner(System.in, StandardCharsets.US_ASCII).forEachRemaining(word -> {});
  }

  /** Returns 1 if it failed. */
  private static int request(Socket socket) throws IOException {
    socket
        .getOutputStream()
        .write("GET / HTTP/1.1\r\nHost: a\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
    byte[] response = socket.getInputStream().readNBytes(RESPONSE.length());
    return new String(response, StandardCharsets.US_ASCII).equals(RESPONSE) ? 0 : 1;
  }

  private static SocketAddress serve(EventLoopGroup loop) throws InterruptedException {
    return new ServerBootstrap()
        .group(loop)
        .channel(NioServerSocketChannel.class)
        .childHandler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                channel
                    .pipeline()
                    .addLast(new HttpServerCodec(), new HttpObjectAggregator(1024), new Checkout());
              }
            })
        .bind(InetAddress.getLoopbackAddress(), 0)
        .sync()
        .channel()
        .localAddress();
  }
}
