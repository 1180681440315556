package programs.verdicts;

import static programs.memory.Raw.UNSAFE;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.zip.Deflater;
import jdk.jfr.Recording;

/** Blocks that only their use, the user's holders file or untracked memory can explain. */
public final class Behaviours {
  static final List<Long> DICTIONARY = new ArrayList<>();
  static final List<Deflater> CODECS = new ArrayList<>();
  static final List<Long> RESERVE = new ArrayList<>();
  static final List<Long> FORGOTTEN = new ArrayList<>();
  static long index;

  private Behaviours() {}

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      recordLate();
      return;
    }
    for (int i = 0; i < 40; i++) {
      addWord();
      addCodec();
      addReserve();
      forget();
    }
    // Use is looked for once a second.
    try (var stream = new jdk.jfr.consumer.RecordingStream()) {
      CountDownLatch seconds = new CountDownLatch(3);
      stream.enable("memwake.Pulse").withPeriod(Duration.ofSeconds(1));
      stream.onEvent("memwake.Pulse", pulse -> seconds.countDown());
      stream.startAsync();
      while (!seconds.await(10, TimeUnit.MILLISECONDS)) {
        DICTIONARY.forEach(UNSAFE::getByte);
        CODECS.forEach(codec -> codec.setInput(new byte[1]));
      }
    }
  }

  static void addWord() {
    DICTIONARY.add(UNSAFE.allocateMemory(8));
  }

  static void addCodec() {
    CODECS.add(new Deflater());
  }

  static void addReserve() {
    RESERVE.add(UNSAFE.allocateMemory(8));
  }

  static void forget() {
    FORGOTTEN.add(UNSAFE.allocateMemory(8));
  }

  /** The index is from before the recording, and has its addresses at odd multiples of four. */
  static void recordLate() throws IOException {
    index = UNSAFE.allocateMemory(1024);
    try (Recording recording = new Recording()) {
      recording.start();
      for (int slot = 0; slot < 10; slot++) {
        addPage(slot);
        losePage();
      }
      recording.dump(Path.of("run.jfr"));
    }
  }

  static void addPage(int slot) {
    UNSAFE.putLong(index + 4 + 8L * slot, UNSAFE.allocateMemory(100));
  }

  static void losePage() {
    UNSAFE.allocateMemory(100);
  }
}
