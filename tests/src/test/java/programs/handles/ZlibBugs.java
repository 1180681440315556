package programs.handles;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.ZipInputStream;
import jdk.jfr.FlightRecorder;

public final class ZlibBugs {
  static final List<Object> KEPT = new ArrayList<>();

  static final class FastDeflater extends Deflater {
    FastDeflater() {
      super(BEST_SPEED);
    }
  }

  public static void main(String[] args) throws Exception {
    byte[] gzip = ZlibClean.gzip("some text");
    for (int i = 0; i < 5; i++) {
      dropStream(gzip);
    }
    Collector.collect();
    // The end of a chunk is when the recorder is sure to look at what was collected.
    FlightRecorder.getFlightRecorder().getRecordings().get(0).copy(true).close();

    for (int i = 0; i < 20; i++) {
      KEPT.add(keepStream(gzip));
      KEPT.add(keepZipStream());
    }
    closeStreamButNotItsDeflater();
    resetInsteadOfEnd();
    Inflater ended = makeInflater();
    ended.end();
    useAfterEnd(ended);
  }

  static void dropStream(byte[] gzip) throws IOException {
    new GZIPInputStream(new ByteArrayInputStream(gzip)).read();
  }

  static InputStream keepStream(byte[] gzip) throws IOException {
    return new GZIPInputStream(new ByteArrayInputStream(gzip));
  }

  static InputStream keepZipStream() throws IOException {
    ZipInputStream zip = new ZipInputStream(InputStream.nullInputStream());
    zip.getNextEntry();
    return zip;
  }

  static void closeStreamButNotItsDeflater() throws IOException {
    try (var out = new DeflaterOutputStream(new ByteArrayOutputStream(), new FastDeflater())) {
      out.write(1);
    }
  }

  static void resetInsteadOfEnd() {
    new Inflater().reset();
  }

  static Inflater makeInflater() {
    return new Inflater();
  }

  static void useAfterEnd(Inflater inflater) throws Exception {
    try {
      inflater.inflate(new byte[1]);
    } catch (NullPointerException | IllegalStateException swallowed) {
      System.out.println("refused");
    }
  }
}
