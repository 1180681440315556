import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import programs.load.HttpLoad;

/** Gives a Vert.x server with one event loop the load of {@link HttpLoad}. */
public final class VertxLoad {
  private VertxLoad() {}

  public static void main(String[] arguments) throws Exception {
    System.setProperty("vertx.disableDnsResolver", "true");
    Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    try {
      InetAddress host = InetAddress.getLoopbackAddress();
      byte[] body = new byte[HttpLoad.BODY_BYTES];
      HttpServer server =
          vertx
              .createHttpServer()
              .requestHandler(request -> request.response().end(Buffer.buffer(body)))
              .listen(0, host.getHostAddress())
              .await();
      HttpLoad.measure(
          new InetSocketAddress(host, server.actualPort()),
          task -> vertx.runOnContext(unused -> task.run()));
    } finally {
      vertx.close().await();
    }
  }
}
