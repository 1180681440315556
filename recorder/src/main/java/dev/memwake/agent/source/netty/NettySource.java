package dev.memwake.agent.source.netty;

import dev.memwake.agent.track.Channel;
import dev.memwake.agent.track.Source;
import org.jspecify.annotations.Nullable;

/** Netty 4.1 and 4.2. Until a class of Netty's loads, it is only a test of each class's name. */
public final class NettySource implements Source {
  static final String NAME = "netty";

  private @Nullable Hooks hooks;

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public void install(Channel channel) {
    channel.hookEach(
        name -> rootLength(name) >= 0,
        type -> {
          String root = type.name().substring(0, rootLength(type.name()));
          if (isNetty(root, type.loader())) {
            hooks(channel).addTo(type, root);
          }
        });
  }

  /** Other code has such names too. Under a name of its own, Netty is known by its exception. */
  private static boolean isNetty(String root, @Nullable ClassLoader loader) {
    String probe = root.replace('.', '/') + "util/" + Hooks.REFUSAL + ".class";
    return ("." + root).endsWith(".io.netty.")
        || (loader != null && loader.getResource(probe) != null);
  }

  /** The length of {@code io.netty.}, or of what it was relocated to. Negative for a stranger. */
  private static int rootLength(String className) {
    int buffer = className.lastIndexOf(".buffer.");
    if (buffer >= 0 && isOfBuffers(className.substring(buffer + ".buffer.".length()))) {
      return buffer + 1;
    }
    int util = className.lastIndexOf(".util.");
    return util >= 0
            && (className.endsWith(".util.internal.PlatformDependent")
                || className.endsWith(".util.concurrent.SingleThreadEventExecutor"))
        ? util + 1
        : -1;
  }

  private static boolean isOfBuffers(String simpleName) {
    return simpleName.contains("ByteBuf")
        || simpleName.equals("Unpooled")
        || simpleName.equals("PoolArena");
  }

  private synchronized Hooks hooks(Channel channel) {
    if (hooks == null) {
      hooks = new Hooks(channel);
    }
    return hooks;
  }
}
