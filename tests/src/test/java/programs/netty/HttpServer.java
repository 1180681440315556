package programs.netty;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/**
 * An echo server on the loopback address, and a fixed load for it. With {@code leak}, its error
 * path skips a release. With {@code running}, the JVM exits while requests are half read.
 */
public final class HttpServer {
  public static final int REQUESTS = Integer.getInteger("requests", 1000);
  public static final int REQUESTS_PER_ERROR = REQUESTS / 20;

  private HttpServer() {}

  private static final class Echo extends ChannelInboundHandlerAdapter {
    private final boolean leaks;
    private final List<Object> rejected;
    private Session session;

    private record Session(Map<String, ByteBuf> scratch) {}

    Echo(boolean leaks, List<Object> rejected) {
      this.rejected = rejected;
      this.leaks = leaks;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
      session = new Session(Map.of("out", context.alloc().buffer(64)));
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
      session.scratch().values().forEach(ByteBuf::release);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      FullHttpRequest request = (FullHttpRequest) message;
      if (request.uri().equals("/bad")) {
        reply(context, HttpResponseStatus.BAD_REQUEST, context.alloc().buffer().writeByte('$'));
        if (leaks) {
          // Some stay reachable, and the rest are dropped.
          rejected.add(rejected.size() % 2 == 0 ? request : request.uri());
          return;
        }
      } else {
        reply(context, HttpResponseStatus.OK, request.content().retain());
      }
      request.release();
    }

    private static void reply(ChannelHandlerContext to, HttpResponseStatus status, ByteBuf body) {
      FullHttpResponse response = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, body);
      HttpUtil.setContentLength(response, body.readableBytes());
      to.writeAndFlush(response);
    }
  }

  public static void main(String[] args) throws Exception {
    Set<String> options = Set.of(args);
    List<Object> rejected = new CopyOnWriteArrayList<>();
    EventLoopGroup loops = new NioEventLoopGroup(2);
    Channel server =
        new ServerBootstrap()
            .group(loops)
            .channel(NioServerSocketChannel.class)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    channel
                        .pipeline()
                        .addLast(new HttpServerCodec(), new HttpObjectAggregator(1 << 16))
                        .addLast("echo", new Echo(options.contains("leak"), rejected));
                  }
                })
            .bind("127.0.0.1", 0)
            .sync()
            .channel();
    int port = ((InetSocketAddress) server.localAddress()).getPort();
    List<Socket> clients = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      clients.add(load(port, REQUESTS / 4));
    }
    send(clients.get(0), "POST / HTTP/1.1\r\nContent-Len");
    send(clients.get(1), "POST / HTTP/1.1\r\nContent-Length: 100\r\n\r\nhalf a body");
    load(port, 1).close();
    // A reply may come before its handler has returned.
    loops.forEach(loop -> loop.submit(() -> {}).syncUninterruptibly());
    if (options.contains("running")) {
      System.exit(0);
    }
    if (options.contains("abrupt")) {
      // Asked from its own task, a loop of Netty 4.2.17 stops without closing its channels.
      loops.forEach(loop -> loop.execute(() -> loop.shutdownGracefully(0, 10, TimeUnit.SECONDS)));
    } else {
      loops.shutdownGracefully(100, 10_000, TimeUnit.MILLISECONDS);
    }
    loops.terminationFuture().sync();
  }

  private static Socket load(int port, int requests) throws IOException {
    Socket socket = new Socket("127.0.0.1", port);
    socket.setSoTimeout(30_000);
    InputStream replies = new BufferedInputStream(socket.getInputStream());
    for (int i = 1; i <= requests; i++) {
      boolean bad = i % REQUESTS_PER_ERROR == 0;
      // A bad request's body is one byte, so that it lies in one read buffer however it arrives.
      String body = bad ? "$" : "request " + i + "$";
      String head = "POST " + (bad ? "/bad" : "/") + " HTTP/1.1\r\nContent-Length: ";
      send(socket, head + body.length() + "\r\n\r\n" + body);
      StringBuilder reply = new StringBuilder();
      for (int c = 0; c != '$' && c != -1; reply.append((char) c)) {
        c = replies.read();
      }
      if (!reply.toString().endsWith("\r\n\r\n" + body)) {
        throw new IOException("The reply was " + reply);
      }
    }
    return socket;
  }

  private static void send(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(US_ASCII));
  }
}
