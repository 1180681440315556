package dev.memwake.agent.source.netty;

import dev.memwake.agent.allocation.NativeBlocks;
import dev.memwake.agent.attach.EarlierBlocks;
import dev.memwake.agent.hooks.EndingThreads;
import dev.memwake.agent.hooks.Handles;
import dev.memwake.agent.hooks.Source;
import dev.memwake.agent.hooks.SourceContext;
import org.jspecify.annotations.Nullable;

/** Netty 4.1 and 4.2. Until a class of Netty's loads, it is only a test of each class's name. */
public final class NettySource implements Source {
  static final String NAME = "netty";

  private volatile @Nullable NettyHooks hooks;

  private final NativeBlocks nativeBlocks;
  private final EndingThreads endingThreads;
  private final EarlierBlocks earlierBlocks;

  public NettySource(
      NativeBlocks nativeBlocks, EndingThreads endingThreads, EarlierBlocks earlierBlocks) {
    this.nativeBlocks = nativeBlocks;
    this.endingThreads = endingThreads;
    this.earlierBlocks = earlierBlocks;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public void install(SourceContext context) {
    context
        .classes()
        .hookEach(
            name -> rootLength(name) >= 0,
            type -> {
              String root = type.name().substring(0, rootLength(type.name()));
              if (isNetty(root, type.loader())) {
                hooks(context).addTo(type, root);
              }
            });
    context
        .classes()
        .hookEach(
            context.stacks().rules()::isOwn,
            type -> Handlers.hook(type, context.ledger().hotLines(), this::handlers));
    context.classes().tagCalls(NettySource::takesABuffer);
    // A pipeline touches a buffer at each handler, which would cost more than the tags save.
    context.classes().tagOwnCalls(NettySource::countsABuffer);
    earlierBlocks.add(new Finder());
  }

  private final class Finder implements EarlierBlocks.Finder {
    @Override
    public String source() {
      return NAME;
    }

    @Override
    public boolean knows(Class<?> type) {
      int root = rootLength(type.getName());
      return root >= 0
          && Handles.extendsClass(
              type, type.getName().substring(0, root) + "buffer.AbstractReferenceCountedByteBuf");
    }

    @Override
    public void admit(EarlierBlocks.Owner owner) throws Throwable {
      NettyHooks known = hooks;
      if (known != null) {
        known.admit(owner);
      }
    }
  }

  private static boolean takesABuffer(String className, String method) {
    return switch (method) {
      case "buffer",
          "directBuffer",
          "heapBuffer",
          "ioBuffer",
          "compositeBuffer",
          "compositeDirectBuffer",
          "compositeHeapBuffer",
          "wrappedBuffer" ->
          className.endsWith("ByteBufAllocator") || className.endsWith(".buffer.Unpooled");
      default -> false;
    };
  }

  private static boolean countsABuffer(String className, String method) {
    return switch (method) {
      case "retain",
          "retainedSlice",
          "retainedDuplicate",
          "readRetainedSlice",
          "release",
          "safeRelease",
          "touch" ->
          className.contains("netty") || className.endsWith("ByteBuf");
      default -> false;
    };
  }

  /** Null until a copy of Netty has loaded. */
  private @Nullable Handlers handlers() {
    NettyHooks known = hooks;
    return known == null ? null : known.handlers;
  }

  /** Other code has such names too. Under a name of its own, Netty is known by its exception. */
  private static boolean isNetty(String root, @Nullable ClassLoader loader) {
    String probe = root.replace('.', '/') + "util/" + NettyHooks.REFUSAL + ".class";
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
                || className.endsWith(".util.concurrent.SingleThreadEventExecutor")
                || className.endsWith(".util.concurrent.FastThreadLocal"))
        ? util + 1
        : -1;
  }

  private static boolean isOfBuffers(String simpleName) {
    return simpleName.contains("ByteBuf")
        || simpleName.equals("Unpooled")
        || simpleName.matches("Pool(Arena|Chunk|ChunkList)");
  }

  private synchronized NettyHooks hooks(SourceContext context) {
    NettyHooks known = hooks;
    if (known == null) {
      known = new NettyHooks(context, nativeBlocks, endingThreads, earlierBlocks);
      hooks = known;
    }
    return known;
  }
}
