package programs.netty;

import java.util.concurrent.ExecutorService;

/** Exits while Netty holds memory and a codec of its own. It uses the classes in gRPC's jar. */
public final class NativeTransport {
  private static final String NETTY = "io.grpc.netty.shaded.io.netty.";

  private NativeTransport() {}

  public static void main(String[] args) throws Exception {
    Class<?> encoder = Class.forName(NETTY + "handler.codec.compression.JdkZlibEncoder");
    Class<?> group = Class.forName(NETTY + "channel.epoll.EpollEventLoopGroup");
    var loops = (ExecutorService) group.getConstructor(int.class).newInstance(1);
    loops.submit(() -> encoder.getConstructor().newInstance()).get();
    System.exit(0);
  }
}
