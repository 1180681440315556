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
import dev.memwake.internal.process.NativeMemoryTracking;
import dev.memwake.internal.process.PageMap;
import dev.memwake.internal.process.ResidentSizes;
import java.io.File;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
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
  private final MallocWatch malloc;
  private final Jvm jvm;
  private final MallocFree mallocFree;
  private final NativeMemoryTracking jvmCategories;

  /** Never waited for, since a recording ends under JFR's own lock. */
  private final ReentrantLock sampling = new ReentrantLock();

  private Mappings.@Nullable Range heap;
  private volatile @Nullable ResidentEvent latest;
  private volatile long mallocFreeBytes = UNKNOWN;
  private long jfrBuffers;
  private long mostTracked;
  private long nextDue = System.nanoTime() + FIRST_PAUSE_NANOS;

  /** The source {@code malloc}, which may start and stop by what the samples show. */
  public interface MallocWatch {
    boolean isAutomatic();

    boolean isTracking();

    /**
     * Takes the level of the native memory that nothing else explains. Only its changes count.
     *
     * @param free what malloc keeps for reuse, or a negative number if it was not measured
     */
    void noteUnexplained(long bytes, long free);
  }

  public ResidentSampler(
      Ledger ledger, Quarantine quarantine, int guard, MallocWatch malloc, Jvm jvm) {
    this.ledger = ledger;
    this.quarantine = quarantine;
    this.guard = guard;
    this.malloc = malloc;
    this.jvm = jvm;
    this.mallocFree = new MallocFree(jvm);
    this.jvmCategories = new NativeMemoryTracking(jvm);
  }

  /** The last sample, in bytes. A part that was not measured is left out. */
  Map<String, Long> parts() {
    ResidentEvent event = latest;
    Map<String, Long> parts = new TreeMap<>();
    if (event != null) {
      parts.put("total", event.resident);
      parts.put("heap", event.heap);
      parts.put("metaspaceAndCode", event.metaspaceAndCode);
      parts.put("threadStacks", event.threadStacks);
      parts.put("mappedFiles", event.mappedFiles);
      if (!parts.containsValue(UNKNOWN)) {
        long known = event.heap + event.metaspaceAndCode + event.threadStacks + event.mappedFiles;
        parts.put("native", Math.max(0, event.resident - known));
      }
      parts.put("mallocFree", mallocFreeBytes);
      parts.values().removeIf(bytes -> bytes == UNKNOWN);
    }
    return parts;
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
        latest = event;
        if (!last && event.heap != UNKNOWN && event.metaspaceAndCode != UNKNOWN) {
          malloc.noteUnexplained(unexplained(event), event.mallocFree);
        }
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
    Optional<MallocFree.Sizes> glibc = mallocFree.measure(sizes.of(Use.OTHER), last);
    event.mallocFree = glibc.map(MallocFree.Sizes::free).orElse(UNKNOWN);
    event.mallocTotal = glibc.map(MallocFree.Sizes::total).orElse(UNKNOWN);
    mallocFreeBytes = event.mallocFree == UNKNOWN ? mallocFreeBytes : event.mallocFree;
    event.tracksMalloc = malloc.isTracking();
    event.autoMalloc = malloc.isAutomatic();
    event.jvmCategories = jvmCategories.measure();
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

  /**
   * Native memory without the other sources' blocks, and without what the JVM takes for itself as
   * its heap, classes and threads grow. The allowances are those of the analyzer's account.
   */
  private long unexplained(ResidentEvent event) {
    double tracked = -Math.max(0, event.trackedUntouched);
    for (Origin origin : ledger.origins().all()) {
      if (isOfAnotherSource(origin)) {
        tracked += origin.liveBlocks() * origin.meanSize();
      }
    }
    long jvmParts = event.heap + event.metaspaceAndCode + event.threadStacks;
    long followsThem = event.heap / 8 + 2 * event.metaspaceAndCode + event.threadStacks;
    // The most so far, since memory that is released may stay resident.
    mostTracked = Math.max(mostTracked, Math.max(0, Math.round(tracked)) + event.nativeOverhead);
    return event.resident - event.mappedFiles - jvmParts - followsThem - mostTracked;
  }

  private static boolean isOfAnotherSource(Origin origin) {
    String source = origin.blockType().source();
    return origin.isSized()
        && SourceNames.takesNativeMemory(source)
        && !SourceNames.isProfiled(source);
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
