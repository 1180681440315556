package dev.memwake.analyzer.read;

import dev.memwake.analyzer.model.Refusal;
import dev.memwake.analyzer.model.event.EventSink;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.flightrecorder.internal.parser.Chunk;
import org.openjdk.jmc.flightrecorder.internal.parser.LoaderContext;
import org.openjdk.jmc.flightrecorder.internal.parser.v1.ChunkLoaderV1;
import org.openjdk.jmc.flightrecorder.parser.IEventSink;
import org.openjdk.jmc.flightrecorder.parser.IEventSinkFactory;
import org.openjdk.jmc.flightrecorder.parser.IParserExtension;
import org.openjdk.jmc.flightrecorder.parser.ValueField;

/**
 * Runs JMC's parser on one chunk at a time, on the caller's thread. JMC's own loop over a file runs
 * chunks concurrently, keeps the constants of them all, and says nothing of one that is cut short.
 */
final class ChunkParser implements IParserExtension, IEventSinkFactory {
  /** Held here because the JDK keeps a logger, and so its level, only while it is referenced. */
  private static final Logger JMC_LOG = Logger.getLogger("org.openjdk.jmc");

  private static final int MAGIC_BYTES = 4;

  private final MemwakeEvents memwake;
  private final JvmEvents jvm;
  private final MallocEvents mallocs;
  private boolean malformed;
  private boolean fromProfiler;

  static {
    JMC_LOG.setLevel(Level.OFF);
    // JMC's units are slow to set up. Their classes need each other, so two threads that both began
    // could deadlock; here the second waits for the first.
    UnitLookup.getKindsOfQuantity();
  }

  /** Runs the initializer of this class. */
  static void load() {}

  ChunkParser(EventSink sink) {
    memwake = new MemwakeEvents(sink);
    jvm = new JvmEvents(sink);
    mallocs = new MallocEvents(sink);
  }

  /** Returns false if the chunk could be read only in part. */
  boolean parse(byte[] bytes, ChunkHeader header) {
    malformed = false;
    fromProfiler = false;
    // JMC copies its input into the buffer that it is given. Giving it the input saves a second
    // one.
    var input = new ByteArrayInputStream(bytes, MAGIC_BYTES, (int) header.size() - MAGIC_BYTES);
    var frames = new SharedFrames();
    var context =
        new LoaderContext(List.of(this), false) {
          // Nothing reads JMC's count by type, which takes a fifth of its time.
          @Override
          public void updateEventStats(String type, long size) {}

          @Override
          public Object constantRead(long index, Object constant, String type) {
            if (fromProfiler && constant instanceof IMCStackTrace stack) {
              frames.share(stack);
            }
            return constant;
          }

          // JMC would ask its extensions twice for each event, and there is none.
          @Override
          public @Nullable Object constantReferenced(
              @Nullable Object constant, String pool, String type) {
            return constant;
          }
        };
    return succeeds(
        () -> {
          ChunkLoaderV1.create(new Chunk(new DataInputStream(input), MAGIC_BYTES, bytes), context)
              .call();
          return !malformed && context.getParserStats().getSkippedEventCount() == 0;
        });
  }

  private static boolean succeeds(Callable<Boolean> reading) {
    try {
      return reading.call();
    } catch (Refusal e) {
      throw e;
    } catch (Exception | StackOverflowError e) {
      return false;
    } catch (OutOfMemoryError e) {
      if (heapIsFull()) {
        throw e;
      }
      return false; // JMC makes an array of whatever length a corrupt chunk states
    }
  }

  /** Sends on the events that waited for the rest of their chunk. False if one was malformed. */
  boolean endChunk() {
    return succeeds(memwake::endChunk);
  }

  @Override
  public IEventSinkFactory getEventSinkFactory(IEventSinkFactory keepsEveryEvent) {
    return this;
  }

  @Override
  public IEventSink create(
      String name, String label, String[] category, String description, List<ValueField> layout) {
    var fields = new Fields(layout);
    IEventSink decoder;
    try {
      if (name.startsWith("memwake.")) {
        decoder = memwake.decoder(name, fields);
      } else if (name.startsWith("profiler.")) {
        fromProfiler |= name.equals("profiler.Malloc");
        decoder = mallocs.decoder(name, fields);
      } else {
        decoder = jvm.decoder(name, fields);
      }
    } catch (Fields.Malformed e) {
      return values -> malformed = true;
    }
    // Reading goes on, since a later event may show that the format is a newer one.
    return values -> {
      try {
        decoder.addEvent(values);
      } catch (Fields.Malformed e) {
        malformed = true;
      }
    };
  }

  @Override
  public void flush() {}

  private static boolean heapIsFull() {
    Runtime runtime = Runtime.getRuntime();
    return runtime.totalMemory() - runtime.freeMemory() > runtime.maxMemory() / 2;
  }
}
