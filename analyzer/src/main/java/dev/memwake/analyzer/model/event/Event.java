package dev.memwake.analyzer.model.event;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import dev.memwake.format.State;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The events that are few. Those of Memwake's are as docs/events.md describes them. */
public sealed interface Event {
  /** One that a ledger wrote. */
  sealed interface OfRun extends Event {
    long run();
  }

  /** {@code memwake.Run}. */
  record RunMark(long run, boolean agent, long census, long blockEvents, long blocksBefore)
      implements OfRun {}

  /**
   * What {@code memwake.Run} says of the program.
   *
   * @param pid zero in format 1
   */
  record Program(long run, long pid, List<String> packages) implements OfRun {}

  /** {@code memwake.Revoke}. There may be many, so the stack is read only if it is wanted. */
  record Revoke(long run, long time, int origin, long address, long size, Supplier<Trace> freed)
      implements OfRun {}

  /** {@code memwake.Origin}. */
  record OriginInfo(
      long run,
      int origin,
      String site,
      String source,
      @Nullable String type,
      State state,
      boolean collected,
      boolean estimated,
      boolean hot,
      @Nullable String test,
      @Nullable String thread,
      String stack)
      implements OfRun {}

  /**
   * {@code memwake.LiveSite}.
   *
   * @param blockIds null for the row that has the rest of its origin
   */
  record LiveRow(
      long run,
      long census,
      OriginInfo origin,
      Amount amount,
      @Nullable String reason,
      @Nullable HeldBy heldBy,
      Trace handled,
      @Nullable String likelySite,
      @Nullable String blockIds)
      implements OfRun {}

  /** {@code memwake.HotSite}. */
  record HotSite(long run, long time, int origin, Amount live, Amount allocated) implements OfRun {}

  /** {@code memwake.PeakSite}. */
  record PeakRow(long run, long census, int origin, Amount amount) implements OfRun {}

  /** A fault event, whose census is zero, or {@code memwake.Finding}. */
  record Fault(
      long run,
      long census,
      int id,
      Kind kind,
      String source,
      String site,
      @Nullable String detectedSite,
      boolean estimated,
      Variant variant)
      implements OfRun {

    public Finding toFinding() {
      return Finding.of(kind, source, site, detectedSite, estimated, variant);
    }
  }

  /** {@code memwake.Gap}. */
  record GapRow(long run, long census, Gap gap) implements OfRun {}

  /**
   * {@code memwake.Census}.
   *
   * @param start when its search for holders began, or when the shutdown did
   * @param end when its rows had been counted
   */
  record CensusEnd(
      long run,
      long census,
      boolean exiting,
      boolean beforeShutdown,
      boolean judged,
      long start,
      long end,
      int liveSites,
      int findings,
      int gaps,
      long blockEvents,
      @Nullable Interim interim,
      Totals totals)
      implements OfRun {}

  /**
   * What the run has allocated so far, and its peak since the census before.
   *
   * @param peakSites the number of its rows for the peak, which is zero if it has none
   */
  record Totals(Amount allocated, long peakAt, int peakSites) {
    /** Before format 3, in which every block had its events. */
    public static final Totals NONE = new Totals(Amount.NONE, 0, 0);
  }

  /**
   * What a census adds if the recording was to go on, and its file to be written again.
   *
   * @param searchAge how long before it its holders were found, or zero if it has none
   * @param used what counted against the limit. It and the limit are zero if unknown.
   */
  record Interim(long searchAge, long used, long limit) {}

  /** {@code memwake.History}. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record History(
      long run,
      String site,
      String source,
      boolean pool,
      boolean sized,
      long start,
      long end,
      double[] floors)
      implements OfRun {}

  /** Names the process that wrote the chunk. */
  record Jvm(long pid, long start) implements Event {}

  /** A garbage collection that cleared references, of the whole heap or of its young part. */
  record Collected(long id, long start, long end, boolean wholeHeap) implements Event {}

  /** The age at which a young collection promotes objects. */
  record Tenuring(long id, int threshold) implements Event {}

  /** A sample of the process's resident size. */
  record ResidentSize(long time, long bytes) implements Event {}

  /** The state of the source {@code malloc} at one moment. */
  enum MallocTracking {
    OFF,
    /** It would start if the process grew. */
    WAITING,
    /** It has started because the process grew. */
    STARTED,
    ON;

    public static MallocTracking of(boolean tracking, boolean automatic) {
      if (automatic) {
        return tracking ? STARTED : WAITING;
      }
      return tracking ? ON : OFF;
    }

    public boolean isTracking() {
      return this == STARTED || this == ON;
    }
  }

  /**
   * {@code memwake.Resident}. Any part may be {@link Amount#UNKNOWN}.
   *
   * @param jvmCategories the bytes by Native Memory Tracking, if this sample has them
   */
  record ResidentParts(
      long time,
      long resident,
      long heap,
      long metaspaceAndCode,
      long threadStacks,
      long mappedFiles,
      long untouched,
      long trackedUntouched,
      long mallocFree,
      long mallocTotal,
      long nativeOverhead,
      long heapOverhead,
      long quarantine,
      MallocTracking malloc,
      Map<String, Long> jvmCategories)
      implements Event {

    /** A sample of the JDK's own, which has no parts. */
    public static ResidentParts totalOnly(long time, long resident) {
      long none = Amount.UNKNOWN;
      return new ResidentParts(
          time,
          resident,
          none,
          none,
          none,
          none,
          0,
          none,
          none,
          none,
          none,
          none,
          none,
          MallocTracking.OFF,
          Map.of());
    }

    /** Whether it has the parts that {@link #nativeMemory} needs. */
    public boolean isolatesNativeMemory() {
      return LongStream.of(heap, metaspaceAndCode, threadStacks, mappedFiles, nativeOverhead)
          .allMatch(part -> part != Amount.UNKNOWN);
    }

    /** What malloc and mmap have handed out or keep, to anyone. */
    public long nativeMemory() {
      return resident - heap - metaspaceAndCode - threadStacks - mappedFiles;
    }
  }

  /**
   * A sample of the Java heap's committed size.
   *
   * @param usedAfterGc {@link Amount#UNKNOWN} before a collection
   */
  record HeapSize(long time, long bytes, long usedAfterGc) implements Event {}

  /** JFR says that it dropped events. */
  record DataLoss() implements Event {}

  /** The JVM wrote this chunk as it died, with the Java frames of the thread if it could. */
  record Crash(@Nullable String thread, List<String> frames) implements Event {}

  /** async-profiler kept one malloc in so many bytes. */
  record MallocInterval(long bytes) implements Event {}
}
