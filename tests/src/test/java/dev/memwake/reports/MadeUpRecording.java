package dev.memwake.reports;

import dev.memwake.event.FindingEvent;
import dev.memwake.event.ResidentEvent;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;

/** Recordings of events that a test fills in, for what would take a long program to show. */
final class MadeUpRecording {
  private MadeUpRecording() {}

  static Path write(Path file, Runnable events) throws IOException {
    try (var recording = new Recording()) {
      recording.start();
      events.run();
      recording.dump(file);
    }
    return file;
  }

  /** One block from the site {@code a.C<id>.m}, not yet committed. */
  static FindingEvent leak(int id, long bytes) {
    var leak = new FindingEvent();
    leak.finding = id;
    leak.kind = "leak";
    leak.cause = "exit";
    leak.source = "unsafe";
    leak.site = "a.C" + id + ".m";
    leak.allocatedAt = leak.site + "(C.java:1)";
    leak.blocks = 1;
    leak.bytes = bytes;
    return leak;
  }

  /** A process whose heap has these sizes in turn, beside 100 MiB that nothing explains. */
  static void process(long run, long... heapMebibytes) {
    FindingEvent leak = leak(1, 1);
    leak.run = run;
    leak.commit();
    for (long heap : heapMebibytes) {
      sample(run, heap).commit();
      LockSupport.parkNanos(30_000_000);
    }
  }

  /** One sample of such a process, not yet committed. */
  static ResidentEvent sample(long run, long heapMebibytes) {
    var sample = new ResidentEvent();
    sample.run = run;
    sample.heap = heapMebibytes << 20;
    sample.resident = (heapMebibytes + 100) << 20;
    sample.mallocFree = ResidentEvent.UNKNOWN;
    return sample;
  }
}
