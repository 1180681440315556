package programs.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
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
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Serves 1 KB responses on one event loop, to 32 loopback connections that one other thread keeps
 * busy. After a warm-up, it prints the requests for each second of the loop's CPU time.
 */
public final class HttpLoad {
  public static final int BODY_BYTES = 1024;

  private static final byte[] BODY = new byte[BODY_BYTES];
  private static final int RESPONSE_BYTES =
      "HTTP/1.1 200 OK\r\ncontent-length: 1024\r\n\r\n".length() + BODY.length;
  private static final ByteBuffer REQUEST =
      ByteBuffer.allocateDirect(64)
          .put("GET / HTTP/1.1\r\nHost: a\r\n\r\n".getBytes(US_ASCII))
          .flip();
  private static final ByteBuffer RESPONSE = ByteBuffer.allocateDirect(RESPONSE_BYTES);

  private static final class Responder extends SimpleChannelInboundHandler<FullHttpRequest> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
      ByteBuf body = context.alloc().buffer(BODY.length).writeBytes(BODY);
      var response = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK, body);
      response.headers().setInt("content-length", BODY.length);
      context.writeAndFlush(response);
    }
  }

  @SuppressWarnings("deprecation") // The one event loop group that Netty 4.1 and 4.2 both have.
  public static void main(String[] args) throws Exception {
    EventLoopGroup loop = new NioEventLoopGroup(1);
    try {
      measure(serve(loop), loop);
    } finally {
      loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).sync();
    }
  }

  /** Loads a server, whose one event loop runs the executor's tasks. */
  public static void measure(SocketAddress server, Executor loop) throws IOException {
    List<SocketChannel> connections = new ArrayList<>();
    for (int i = 0; i < 32; i++) {
      connections.add(SocketChannel.open(server));
    }
    load(connections, 8);
    long before = cpuNanosOf(loop);
    long requests = load(connections, 5);
    System.out.println(requests * 1e9 / (cpuNanosOf(loop) - before));
  }

  static SocketAddress serve(EventLoopGroup loop) throws InterruptedException {
    return new ServerBootstrap()
        .group(loop)
        .channel(NioServerSocketChannel.class)
        .childHandler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                channel
                    .pipeline()
                    .addLast(
                        new HttpServerCodec(), new HttpObjectAggregator(1024), new Responder());
              }
            })
        .bind(InetAddress.getLoopbackAddress(), 0)
        .sync()
        .channel()
        .localAddress();
  }

  private static long cpuNanosOf(Executor loop) {
    return CompletableFuture.supplyAsync(
            ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime, loop)
        .join();
  }

  private static long load(List<SocketChannel> connections, int seconds) throws IOException {
    long start = System.nanoTime();
    long requests = 0;
    while (System.nanoTime() - start < TimeUnit.SECONDS.toNanos(seconds) && requests < 10_000_000) {
      askEach(connections);
      requests += connections.size();
    }
    return requests;
  }

  /** Sends one request on each connection, and reads the responses. */
  static void askEach(List<SocketChannel> connections) throws IOException {
    for (SocketChannel connection : connections) {
      connection.write(REQUEST.rewind());
    }
    for (SocketChannel connection : connections) {
      for (RESPONSE.clear(); RESPONSE.hasRemaining(); ) {
        if (connection.read(RESPONSE) < 0) {
          throw new IOException("The server closed a connection");
        }
      }
    }
  }
}
