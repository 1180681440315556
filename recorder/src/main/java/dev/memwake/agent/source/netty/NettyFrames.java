package dev.memwake.agent.source.netty;

import dev.memwake.internal.stack.FrameRules;
import dev.memwake.internal.stack.Stack;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.regex.Pattern;

/** Reads Netty's part of a stack. */
final class NettyFrames {
  private static final List<String> PACKAGES =
      List.of("buffer.", "channel.", "handler.", "util.", "bootstrap.", "resolver.", "incubator.");

  private static final List<String> COUNTING = List.of("retain", "release", "safeRelease", "touch");

  private static final Pattern GAUGE =
      Pattern.compile(
          "(used|pinned)(Direct|Heap)Memory|num(Active\\w+|\\w*Deallocations|PinnedBytes)"
              + "|chunkLists|iterator|freeBytes|(tiny|small)Subpages|(direct|heap)Arenas"
              + "|dumpStats|trimCurrentThreadCache");

  /** The packages of the copies that have been seen, such as {@code io.netty.}. */
  private final Set<String> roots = new CopyOnWriteArraySet<>();

  NettyFrames(FrameRules rules) {
    rules.addAllocator(this::isNetty, NettyFrames::isLandmark);
    rules.addPool(frame -> fillsBuffer(frame) || isTransportOrHandler(frame.getClassName()));
    rules.addWrapper(this::makesCodec);
  }

  void addRoot(String root) {
    roots.add(root);
  }

  boolean isNetty(String className) {
    for (String root : roots) {
      if (className.startsWith(root)
          && PACKAGES.stream().anyMatch(name -> className.startsWith(name, root.length()))) {
        return true;
      }
    }
    return false;
  }

  /** One class from each module that a codec's or a program's buffers pass through. */
  private static boolean isLandmark(String className) {
    return className.endsWith(".buffer.ByteBuf")
        || className.endsWith(".util.internal.PlatformDependent")
        || className.endsWith(".channel.Channel");
  }

  /** The method of the buffer that the program called. */
  static String calledMethod(Stack stack) {
    String method = "unknown";
    for (StackTraceElement frame : stack.aboveSite()) {
      if (!frame.getClassName().contains("ByteBuf") || !frame.getClassName().contains(".buffer.")) {
        break;
      }
      method = frame.getMethodName();
    }
    return method;
  }

  /** The site of a step, after the part of Netty that took it if the program did not. */
  static String placeOf(Stack stack) {
    StackTraceElement actor =
        stack.aboveSite().stream().filter(frame -> !passesOn(frame)).findFirst().orElse(null);
    return actor == null
        ? stack.siteFrame()
        : stack.firstFrame(actor::equals) + " under " + stack.siteFrame();
  }

  /** Whether a program could notice through this method that memory is being held back. */
  static boolean isGauge(String method) {
    return GAUGE.matcher(method).matches();
  }

  /** Whether a pool may be holding its locks, so that no buffer can be given back to it. */
  static boolean isInsidePool(Stack stack) {
    StackTraceElement frame = stack.newest(f -> isPoolAtWork(f) && !isGauge(f.getMethodName()));
    return frame != null
        && stack.newest(f -> f.getMethodName().matches("allocate(Huge|Fallback)")) == null;
  }

  /** Raw memory that these take is their own, such as an event loop's array of events. */
  private boolean isTransportOrHandler(String name) {
    return isNetty(name) && (name.contains(".channel.") || name.contains(".handler."));
  }

  /** The program cannot end Netty's zlib codecs, and Netty does not if the peer closes first. */
  private boolean makesCodec(StackTraceElement frame) {
    String name = frame.getClassName();
    return frame.getMethodName().equals("<init>")
        && name.contains(".compression.JdkZlib")
        && isNetty(name);
  }

  private static boolean isPoolAtWork(StackTraceElement frame) {
    String name = frame.getClassName() + "$";
    return name.contains(".buffer.PoolArena$")
        || name.contains(".buffer.AdaptivePoolingAllocator$");
  }

  /**
   * {@code PlatformDependent} is not among these, since programs call it for memory of their own.
   */
  private static boolean fillsBuffer(StackTraceElement frame) {
    String name = frame.getClassName();
    return isPoolAtWork(frame)
        || name.contains(".buffer.ByteBufUtil$ThreadLocal")
        || (name.endsWith("ByteBufAllocator") && frame.getMethodName().equals("newDirectBuffer"))
        || (name.endsWith("DirectByteBuf") && frame.getMethodName().equals("capacity"));
  }

  private static boolean passesOn(StackTraceElement frame) {
    String name = frame.getClassName();
    return name.contains(".buffer.")
        || name.startsWith("java.")
        || name.endsWith("ChannelHandlerContext")
        || name.contains("ChannelPipeline")
        || COUNTING.contains(frame.getMethodName());
  }
}
