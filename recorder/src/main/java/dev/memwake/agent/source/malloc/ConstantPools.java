package dev.memwake.agent.source.malloc;

import dev.memwake.format.MallocFrames;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The threads and stacks at the end of a profiler's file. They stay in the file, and are decoded
 * when asked for: the heap has only eight bytes for the place of each. The layout is that of the
 * embedded profiler's {@code flightRecorder.cpp}.
 */
final class ConstantPools {
  private static final int CHECKPOINT = 1;
  private static final int PADDED_SIZE_BYTES = 5;

  private static final int CLASS = 21;
  private static final int THREAD = 22;
  private static final int STACK_TRACE = 26;
  private static final int METHOD = 28;
  private static final int PACKAGE = 30;
  private static final int SYMBOL = 31;

  // The frame types of C, C++ and the kernel.
  private static final int FIRST_C_TYPE = 3;
  private static final int LAST_C_TYPE = 5;

  /** A thread may stamp an event before the file begins, and be kept from writing it. */
  private static final long LONGEST_DELAY = TimeUnit.MINUTES.toNanos(1);

  private static final int CACHED_METHODS = 1 << 12;

  /** Each element has an id above the position of its entry, so that they sort by id. */
  private static final class Index {
    static final Index EMPTY = new Index(new long[0]);

    final long[] entries;

    Index(long[] entries) {
      this.entries = entries;
    }

    /** Negative if there is no such id. */
    int find(long id) {
      int at = Arrays.binarySearch(entries, id << Integer.SIZE);
      int above = at >= 0 ? at : -at - 1;
      return above < entries.length && entries[above] >>> Integer.SIZE == id ? above : -1;
    }

    long position(int index) {
      return Integer.toUnsignedLong((int) entries[index]);
    }
  }

  private record Method(long id, String owner, String name, boolean isNative) {}

  private final PagedFile in;
  private final long startTime;
  private final long readAt = System.nanoTime();
  private final MallocEvent stray = new MallocEvent();
  private final @Nullable Method[] cachedMethods = new Method[CACHED_METHODS];
  private Index threads = Index.EMPTY;
  private Index stacks = Index.EMPTY;
  private Index methods = Index.EMPTY;
  private Index classes = Index.EMPTY;
  private Index symbols = Index.EMPTY;

  /** The position and the time are those that the file's header gives. */
  ConstantPools(PagedFile in, long position, long startTime) throws IOException {
    this.in = in;
    this.startTime = startTime;
    seekPastCheckpointHeader(position);
    for (long pools = in.readVarLong(); pools > 0; pools--) {
      skipEventsOfAFork();
      int type = (int) in.readVarLong();
      Index index = readPool(type);
      switch (type) {
        case THREAD -> threads = index;
        case STACK_TRACE -> stacks = index;
        case METHOD -> methods = index;
        case CLASS -> classes = index;
        case SYMBOL -> symbols = index;
        default -> {}
      }
    }
  }

  int threadCount() {
    return threads.entries.length;
  }

  int stackCount() {
    return stacks.entries.length;
  }

  /** An index below {@link #threadCount}. Negative for a thread of a forked process. */
  int findThread(long id) {
    return threads.find(id);
  }

  /** An index below {@link #stackCount}, or else negative. */
  int findStack(long id) {
    return stacks.find(id);
  }

  String threadName(int thread) throws IOException {
    in.seek(threads.position(thread));
    String name = in.readString();
    return switch (name) {
      case "" -> "unnamed thread";
      // The main thread takes this name when its method returns, and the file has only the last.
      case "DestroyJavaVM" -> "main";
      default -> name.intern();
    };
  }

  /** The newest frames of a stack, up to so many of Java's. */
  MallocFrames frames(int stack, int mostJavaFrames) throws IOException {
    MallocFrames frames = new MallocFrames();
    in.seek(stacks.position(stack));
    for (long left = readFrameCount(); left > 0 && frames.java().size() < mostJavaFrames; left--) {
      skipEventsOfAFork();
      long methodId = in.readVarLong();
      int line = (int) in.readVarLong();
      boolean inC = readWhetherInC();
      long next = in.position();
      Method method = method(methodId);
      frames.add(method.owner(), method.name(), inC, method.isNative(), line);
      in.seek(next);
    }
    return frames;
  }

  /** Equal for the stacks of this file that have the same Java frames. */
  int hashOfJavaFrames(int stack) throws IOException {
    in.seek(stacks.position(stack));
    return readStack();
  }

  /**
   * A forked process shares the file, and appends buffers of events whenever it likes. One may lie
   * where the header says that the checkpoint does.
   */
  private void seekPastCheckpointHeader(long position) throws IOException {
    long at = position + PADDED_SIZE_BYTES;
    do {
      in.seek(at++);
    } while (in.readByte() != CHECKPOINT || in.readVarLong() != startTime);
    in.skipVarLongs(3);
  }

  /** Such a buffer can also lie before any entry or frame, where the profiler flushes its own. */
  private void skipEventsOfAFork() throws IOException {
    long position = in.position();
    while (stray.read(in, position)
        && stray.time - startTime > -LONGEST_DELAY
        && stray.time - readAt < 0) {
      position = stray.end;
    }
    in.seek(position);
  }

  private Index readPool(int type) throws IOException {
    long count = in.readVarLong();
    if (count < 0 || count > (in.length() - in.position()) / 2) {
      throw new IOException("a pool of " + count + " entries");
    }
    long[] entries = new long[(int) count];
    for (int i = 0; i < entries.length; i++) {
      skipEventsOfAFork();
      entries[i] = in.readVarLong() << Integer.SIZE | in.position();
      switch (type) {
        case THREAD -> skipThread();
        case STACK_TRACE -> readStack();
        case METHOD -> in.skipVarLongs(5);
        case CLASS -> in.skipVarLongs(4);
        case PACKAGE -> in.skipVarLongs(1);
        default -> in.skipString();
      }
    }
    Arrays.sort(entries);
    return new Index(entries);
  }

  private void skipThread() throws IOException {
    for (int systemThenJava = 0; systemThenJava < 2; systemThenJava++) {
      in.skipString();
      in.skipVarLongs(1);
    }
  }

  /** Returns the hash of its Java frames. */
  private int readStack() throws IOException {
    int hash = 0;
    for (long left = readFrameCount(); left > 0; left--) {
      skipEventsOfAFork();
      int methodAndLine = (int) in.readVarLong() * 65_599 + (int) in.readVarLong();
      hash = readWhetherInC() ? hash : 31 * hash + methodAndLine;
    }
    return hash;
  }

  /** It follows the flag of a truncated stack. */
  private long readFrameCount() throws IOException {
    in.skipVarLongs(1);
    return in.readVarLong();
  }

  /** A frame's type follows its bytecode index. */
  private boolean readWhetherInC() throws IOException {
    in.skipVarLongs(1);
    int type = in.readByte();
    return type >= FIRST_C_TYPE && type <= LAST_C_TYPE;
  }

  private Method method(long id) throws IOException {
    int slot = (int) id & (CACHED_METHODS - 1);
    Method method = cachedMethods[slot];
    if (method == null || method.id() != id) {
      seekEntry(methods, id);
      long owner = in.readVarLong();
      long name = in.readVarLong();
      in.skipVarLongs(1); // The descriptor.
      boolean isNative = Modifier.isNative((int) in.readVarLong());
      seekEntry(classes, owner);
      in.skipVarLongs(1); // The loader.
      // Interned, as the JVM's own frames have them, so that the ledger keeps no second copy.
      String className = symbol(in.readVarLong()).replace('/', '.').intern();
      method = new Method(id, className, symbol(name).intern(), isNative);
      cachedMethods[slot] = method;
    }
    return method;
  }

  private String symbol(long id) throws IOException {
    seekEntry(symbols, id);
    return in.readString();
  }

  private void seekEntry(Index pool, long id) throws IOException {
    int index = pool.find(id);
    if (index < 0) {
      throw new IOException("no constant has the id " + id);
    }
    in.seek(pool.position(index));
  }
}
