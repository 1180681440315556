package dev.memwake.analyzer.resident;

import dev.memwake.analyzer.growth.SiteHistory;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.format.SourceNames;
import java.util.List;
import java.util.Map;
import java.util.function.LongToDoubleFunction;
import java.util.function.Predicate;

/**
 * What the replay knows of one process's blocks. Times are nanoseconds since the epoch.
 *
 * @param activeUntil when the program's own work ended
 * @param bytesBySource each gives a source's live bytes at a time. A source may have several.
 * @param heldInPools the most by which Memwake's own quarantine may have swollen a pool
 */
public record TrackedMemory(
    long start,
    long activeUntil,
    long end,
    List<Map.Entry<String, LongToDoubleFunction>> bytesBySource,
    List<SiteHistory> sites,
    long releasedBytes,
    long heldInPools) {

  private static final double SIZE_CLASSES = 1.25;
  private static final int MALLOC_HEADER_AND_PADDING = 24;

  /**
   * Blocks take more than their size. The headers of the other sources' blocks count as Memwake's
   * overhead, along with their guards.
   */
  static double bytesTakenPerByte(SiteHistory site) {
    Amount amount = site.amount();
    boolean hasHeaders = SourceNames.isProfiled(site.key().source()) && amount.knownBytes() > 0;
    double blocksPerByte = hasHeaders ? amount.blocks() / (double) amount.bytes() : 0;
    return SIZE_CLASSES + MALLOC_HEADER_AND_PADDING * blocksPerByte;
  }

  long bytesAt(long time, Predicate<String> sources) {
    double bytes =
        bytesBySource.stream()
            .filter(source -> sources.test(source.getKey()))
            .mapToDouble(source -> source.getValue().applyAsDouble(time))
            .sum();
    return Math.max(0, Math.round(bytes));
  }

  /** Without the pages of large blocks that the sample found not to be in RAM. */
  long residentBytesAt(long time, Event.ResidentParts sample) {
    long untouched = Math.max(0, sample.trackedUntouched());
    return Math.max(0, bytesAt(time, SourceNames::takesNativeMemory) - untouched);
  }

  /** The bytes that these sites gained from a time on. */
  double gainSince(long time, Predicate<SiteHistory> wanted) {
    return sites.stream()
        .filter(site -> site.key().sized() && wanted.test(site))
        .mapToDouble(site -> site.floors().gainSince(time))
        .sum();
  }
}
