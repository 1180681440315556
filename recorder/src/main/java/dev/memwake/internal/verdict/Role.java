package dev.memwake.internal.verdict;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What it means for a block that its path goes through some field. This is the table of harmless
 * holders. It names libraries' classes without their packages, so that relocated copies match.
 */
enum Role {
  NONE(""),

  /** An open connection, an event loop or a task that is waiting its turn will release it. */
  IN_USE(
      """
      SelectionKey.attachment ThreadPoolExecutor.workQueue ForkJoinPool$WorkQueue.array TaskQueue
      AbstractChannel DefaultAttributeMap DefaultChannelPipeline AbstractChannelHandlerContext
      DefaultChannelHandlerContext ChannelOutboundBuffer SingleThreadEventExecutor
      AbstractScheduledEventExecutor ManualIoEventLoop
      SocketWrapperBase WsSession WsFrameBase WsRemoteEndpointImplBase
      AbstractEndPoint WebSocketCoreSession AbstractFramedChannel
      """),

  /** It is what all of a server's connections share, so no one of them will release it. */
  SHARED("ServerBootstrap$ServerBootstrapAcceptor.childHandler"),

  /** The collection behind it has one element for each variable or bean, so nothing piles up. */
  VARIABLES(
      """
      Thread.threadLocals Thread.inheritableThreadLocals Thread.terminatingThreadLocals
      InternalThreadLocalMap.indexedVariables UnpaddedInternalThreadLocalMap.indexedVariables
      Class.classValueMap DefaultSingletonBeanRegistry
      """),

  POOL("Util$BufferCache GenericObjectPool GenericKeyedObjectPool ConcurrentBag");

  private static final Map<String, Role> BY_NAME = new HashMap<>();

  // Nothing but its name tells a pool that no table lists from a pile.
  private static final Pattern SPARE = Pattern.compile("(?i)pool|idle|free|spare|recycl|availab");
  private static final Pattern LENT =
      Pattern.compile("(?i)leas|in_?use|^used|active|busy|borrow|acquired|taken|out|lent|pending");

  static {
    for (Role role : values()) {
      role.names
          .lines()
          .flatMap(line -> Stream.of(line.split(" ")))
          .forEach(n -> BY_NAME.put(n, role));
    }
  }

  private final String names;

  Role(String names) {
    this.names = names;
  }

  /** The role of a library's field, or else that of all its class's fields. */
  static Role of(String simpleName, String field) {
    return BY_NAME.getOrDefault(simpleName + "." + field, BY_NAME.getOrDefault(simpleName, NONE));
  }

  /** Whether the collection in this field is named like one whose elements wait for reuse. */
  static boolean namesAPool(String simpleName, String field) {
    boolean inPool = simpleName.contains("Pool") && !simpleName.contains("ThreadPool");
    return (inPool || SPARE.matcher(field).find()) && !LENT.matcher(field).find();
  }
}
