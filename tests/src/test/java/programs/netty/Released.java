package programs.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PoolArenaMetric;
import io.netty.buffer.PoolChunkListMetric;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;

/** Prints what every method of a released buffer does, and what a pool says of itself. */
public final class Released {
  private Released() {}

  public static void main(String[] args) throws Exception {
    List<Method> methods = new ArrayList<>(List.of(ByteBuf.class.getMethods()));
    methods.removeIf(method -> method.getDeclaringClass() == Object.class || method.isBridge());
    methods.sort(Comparator.comparing(Method::toString));
    for (Allocators.Kind kind : Allocators.all()) {
      for (Method method : methods) {
        ByteBuf buffer =
            kind.direct() ? kind.allocator().directBuffer(64) : kind.allocator().heapBuffer(64);
        buffer.writeLong(1).release();
        System.out.println(
            buffer.getClass().getSimpleName() + " " + method + " " + outcomeOf(method, buffer));
      }
    }
    PooledByteBufAllocator pool = new PooledByteBufAllocator(true, 0, 1, 8192, 9, 0, 0, false);
    PoolArenaMetric arena = pool.metric().directArenas().get(0);
    pool.directBuffer(100).release();
    System.out.println(arena.numActiveAllocations());
    pool.directBuffer(100_000).release();
    System.out.println(arena.numActiveNormalAllocations() + " " + arena.numDeallocations());
    PoolChunkListMetric full = arena.chunkLists().get(5);
    pool.directBuffer(pool.metric().chunkSize()).release();
    System.out.println(full.iterator().hasNext());
    System.out.println(freesThatNettyRecords(pool));
  }

  private static long freesThatNettyRecords(PooledByteBufAllocator pool) throws Exception {
    String name = "io.netty.FreeBuffer";
    Path file = Files.createTempFile(Path.of(""), "frees", ".jfr");
    try (Recording recording = new Recording()) {
      recording.enable(name);
      recording.start();
      pool.directBuffer(100).release();
      recording.dump(file);
    }
    return RecordingFile.readAllEvents(file).stream()
        .filter(event -> event.getEventType().getName().equals(name))
        .count();
  }

  private static String outcomeOf(Method method, ByteBuf buffer) {
    try {
      Object result =
          method.invoke(buffer, Stream.of(method.getParameterTypes()).map(Released::any).toArray());
      return result instanceof Boolean || result == null ? String.valueOf(result) : "returns";
    } catch (ReflectiveOperationException e) {
      return e.getCause().getClass().getName();
    }
  }

  private static Object any(Class<?> type) {
    if (type.isPrimitive()) {
      return Array.get(Array.newInstance(type, 1), 0);
    }
    return Stream.of(
            new byte[1],
            ByteBuffer.allocate(1),
            Unpooled.EMPTY_BUFFER,
            "text",
            StandardCharsets.UTF_8,
            ByteOrder.LITTLE_ENDIAN,
            OutputStream.nullOutputStream(),
            InputStream.nullInputStream())
        .filter(type::isInstance)
        .findFirst()
        .orElse(null);
  }
}
