package programs.attach;

import com.sun.jna.Memory;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.RootAllocator;

/** Holds blocks of each kind that an attach can find, and some that it has released. */
public final class Warehouse {
  private static final List<Object> BUFFERS = new ArrayList<>();
  private static final List<Object> MAPPINGS = new ArrayList<>();
  private static final List<Object> SEGMENTS = new ArrayList<>();
  private static final List<ArrowBuf> COLUMNS = new ArrayList<>();
  private static final List<Deflater> CODECS = new ArrayList<>();
  private static final List<Memory> STRUCTS = new ArrayList<>();

  private static final List<Deflater> LATER = new ArrayList<>();

  private Warehouse() {}

  public static void main(String[] args) throws Exception {
    stock();
    System.out.println("ready");
    if (System.in.read() >= 0) {
      CODECS.forEach(Deflater::end);
      System.out.println("closed");
      Thread leaker = new Thread(Warehouse::leakInC);
      leaker.setDaemon(true);
      leaker.start();
      System.out.println(System.in.readAllBytes().length);
    }
  }

  /** Each takes about 256 KB from malloc. */
  private static void leakInC() {
    for (int i = 0; i < 1500; i++) {
      LATER.add(new Deflater());
      LockSupport.parkNanos(20_000_000);
    }
  }

  private static void stock() throws Exception {
    RootAllocator arrow = new RootAllocator();
    Path file = Path.of(System.getProperty("java.home"), "lib", "modules");
    for (int i = 0; i < 4; i++) {
      ByteBuffer buffer = ByteBuffer.allocateDirect(1001);
      BUFFERS.addAll(List.of(buffer, buffer.slice()));
      try (FileChannel channel = FileChannel.open(file)) {
        MAPPINGS.add(channel.map(FileChannel.MapMode.READ_ONLY, 10, 5000));
      }
      COLUMNS.add(arrow.buffer(2048));
      CODECS.add(new Deflater());
      STRUCTS.add(new Memory(300));
    }
    COLUMNS.get(0).close();
    CODECS.get(0).end();
    STRUCTS.get(0).close();
    if (Runtime.version().feature() >= 22) {
      fillArena("ofConfined");
      fillArena("ofShared").close();
    }
  }

  /** By reflection, since this class must also run on JDK 17. */
  private static AutoCloseable fillArena(String kind) throws ReflectiveOperationException {
    Class<?> arenas = Class.forName("java.lang.foreign.Arena");
    Object arena = arenas.getMethod(kind).invoke(null);
    for (int i = 0; i < 3; i++) {
      SEGMENTS.add(arenas.getMethod("allocate", long.class, long.class).invoke(arena, 777, 64));
    }
    return (AutoCloseable) arena;
  }
}
