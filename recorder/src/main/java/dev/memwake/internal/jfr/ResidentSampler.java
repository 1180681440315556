package dev.memwake.internal.jfr;

import static dev.memwake.event.MemwakeEvent.UNKNOWN;

import dev.memwake.event.ResidentEvent;
import dev.memwake.format.SourceNames;
import dev.memwake.internal.heap.UnsafeMemory;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Ledger;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Quarantine;
import dev.memwake.internal.process.Jvm;
import dev.memwake.internal.process.MallocFree;
import dev.memwake.internal.process.Mapping.Use;
import dev.memwake.internal.process.Mappings;
import dev.memwake.internal.process.PageMap;
import dev.memwake.internal.process.ResidentSizes;
import java.io.File;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Writes {@link ResidentEvent}s, on JFR's periodic thread and when a recording ends. */
public final class ResidentSampler {
  private static final File SMAPS = new File("/proc/self/smaps");

  /** The first sample loads the JDK's management classes, which a short program is spared. */
  private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(900);

  /**
   * The kernel takes some 10 µs for each mapping, resident mebibyte and read of the page map. A
   * large process is sampled less often, so that this stays within 2% of one core.
   */
  private static final long PAUSE_NANOS_PER_UNIT = TimeUnit.MICROSECONDS.toNanos(500);

  private static final int MALLOC_HEADER_AND_PADDING = 24;
  private static final int LEDGER_BYTES_PER_BLOCK = 128;

  private final Ledger ledger;
  private final Quarantine quarantine;
  private final int guard;
  private final BooleanSupplier tracksMalloc;
  private final Jvm jvm;
  private final MallocFree mallocFree;

  /** Never waited for, since a recording ends under JFR's own lock. */
  private final ReentrantLock sampling = new ReentrantLock();

  private Mappings.@Nullable Range heap;
  private long jfrBuffers;
  private long nextDue = System.nanoTime() + FIRST_PAUSE_NANOS;

  public ResidentSampler(
      Ledger ledger, Quarantine quarantine, int guard, BooleanSupplier tracksMalloc, Jvm jvm) {
    this.ledger = ledger;
    this.quarantine = quarantine;
    this.guard = guard;
    this.tracksMalloc = tracksMalloc;
    this.jvm = jvm;
    this.mallocFree = new MallocFree(jvm);
  }

  /** Takes a sample if one is due. The last of a recording shows what was freed just before it. */
  void sample(long run, boolean last) {
    if (!sampling.tryLock()) {
      return;
    }
    try {
      ResidentEvent event = new ResidentEvent();
      boolean due = last ? heap != null : System.nanoTime() - nextDue >= 0;
      if (due && event.isEnabled() && SMAPS.canRead()) {
        event.run = run;
        measure(event, last);
        event.commit();
      }
    } catch (IOException | RuntimeException | LinkageError | VirtualMachineError failure) {
      // JFR would print it among the program's output. The report shows what samples there are.
    } finally {
      sampling.unlock();
    }
  }

  private void measure(ResidentEvent event, boolean last) throws IOException {
    if (heap == null) {
      jfrBuffers = jvm.jfrBuffers().orElse(0);
      heap = jvm.heapRange();
    }
    event.metaspaceAndCode = jvm.metaspaceAndCode().orElse(UNKNOWN);
    event.begin();
    ResidentSizes sizes = new ResidentSizes();
    Mappings.forEach(heap, sizes);
    long blocks = ledger.liveEntries();
    event.resident = sizes.total();
    event.heap = sizes.of(Use.JAVA_HEAP) > 0 ? sizes.of(Use.JAVA_HEAP) : UNKNOWN;
    event.threadStacks = sizes.of(Use.THREAD_STACK);
    event.mappedFiles = sizes.of(Use.FILE);
    event.untouched = sizes.untouched();
    event.nativeOverhead =
        blocks * (2L * guard + MALLOC_HEADER_AND_PADDING) + quarantine.bytes() + jfrBuffers;
    event.heapOverhead = blocks * LEDGER_BYTES_PER_BLOCK;
    event.mallocFree = mallocFree.measure(sizes.of(Use.OTHER), last).orElse(UNKNOWN);
    event.tracksMalloc = tracksMalloc.getAsBoolean();
    event.quarantine = quarantine.budget();
    long units = sizes.mappings() + (sizes.total() >> 20);
    try (PageMap pages = new PageMap(UnsafeMemory.pageSize())) {
      event.trackedUntouched = untouchedInLargeBlocks(pages);
      units += pages.reads();
    } catch (IOException notAllowed) {
      event.trackedUntouched = UNKNOWN;
    }
    nextDue = System.nanoTime() + PAUSE_NANOS_PER_UNIT * units;
  }

  /** A small block shares its pages with its guards and its neighbours, so it is resident. */
  private long untouchedInLargeBlocks(PageMap pages) throws IOException {
    double untouched = 0;
    for (Entry block : ledger.origins().liveEntries(ResidentSampler::mayHaveLargeBlocks)) {
      if (block.size() > Entry.LARGE && block.address() != 0) {
        untouched += block.weight() * (double) pages.absentBytes(block.address(), block.size());
      }
    }
    return Math.round(untouched);
  }

  /** The bound on the mean keeps the list of blocks to a ten-thousandth of their size. */
  private static boolean mayHaveLargeBlocks(Origin origin) {
    return origin.meanSize() >= Entry.LARGE / 4.0
        && origin.blockType().isRawMemory()
        && !origin.blockType().source().equals(SourceNames.MAPPING);
  }
}
