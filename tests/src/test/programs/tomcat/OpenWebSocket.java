package tomcat;

import jakarta.websocket.Endpoint;
import jakarta.websocket.EndpointConfig;
import jakarta.websocket.Session;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpointConfig;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.catalina.Context;
import org.apache.catalina.servlets.DefaultServlet;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.websocket.server.WsSci;

/** Exits while compressed WebSockets are open. It keeps their sessions, as a chat server does. */
public final class OpenWebSocket extends Endpoint {
  static final List<Session> SESSIONS = new CopyOnWriteArrayList<>();

  @Override
  public void onOpen(Session session, EndpointConfig config) {
    SESSIONS.add(session);
    session.getAsyncRemote().sendText("welcome ".repeat(100));
  }

  public static void main(String[] args) throws Exception {
    Tomcat tomcat = new Tomcat();
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    Context context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "default", new DefaultServlet()).addMapping("/");
    context.addServletContainerInitializer(new WsSci(), null);
    tomcat.start();
    Object container = context.getServletContext().getAttribute(ServerContainer.class.getName());
    ((ServerContainer) container)
        .addEndpoint(ServerEndpointConfig.Builder.create(OpenWebSocket.class, "/chat").build());
    List<Socket> clients = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      clients.add(connect(tomcat.getConnector().getLocalPort()));
    }
    System.exit(clients.size() - SESSIONS.size());
  }

  private static Socket connect(int port) throws IOException {
    Socket socket = new Socket("127.0.0.1", port);
    socket.setSoTimeout(30_000);
    String request =
        """
        GET /chat HTTP/1.1
        Host: localhost
        Upgrade: websocket
        Connection: Upgrade
        Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==
        Sec-WebSocket-Version: 13
        Sec-WebSocket-Extensions: permessage-deflate

        """;
    socket
        .getOutputStream()
        .write(request.replace("\n", "\r\n").getBytes(StandardCharsets.US_ASCII));
    // The first byte of a compressed text frame, which no header has.
    int next;
    do {
      next = socket.getInputStream().read();
    } while (next != 0xC1 && next != -1);
    return socket;
  }
}
