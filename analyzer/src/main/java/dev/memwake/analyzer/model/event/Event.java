package dev.memwake.analyzer.model.event;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.HeldBy;
import dev.memwake.format.Kind;
import dev.memwake.format.State;
import java.util.List;
import java.util.function.Supplier;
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
      @Nullable HeldBy heldBy,
      Trace handled,
      @Nullable String blockIds)
      implements OfRun {}

  /** A fault event, whose census is zero, or {@code memwake.Finding}. */
  record Fault(
      long run,
      long census,
      int finding,
      Kind kind,
      String source,
      String site,
      @Nullable String detectedSite,
      boolean estimated,
      Variant variant)
      implements OfRun {}

  /** {@code memwake.Gap}. */
  record GapRow(long run, long census, Gap gap) implements OfRun {}

  /**
   * {@code memwake.Census}.
   *
   * @param judgedAt when the search for holders began, or zero if there was none
   */
  record CensusEnd(
      long run,
      long census,
      boolean exiting,
      long judgedAt,
      int liveSites,
      int findings,
      int gaps,
      long blockEvents)
      implements OfRun {}

  /** Names the process that wrote the chunk. */
  record Jvm(long pid, long start) implements Event {}

  /** A garbage collection that cleared references, of the whole heap or of its young part. */
  record Collected(long id, long start, long end, boolean wholeHeap) implements Event {}

  /** The age at which a young collection promotes objects. */
  record Tenuring(long id, int threshold) implements Event {}

  /** A sample of the process's resident size. */
  record ResidentSize(long time, long bytes) implements Event {}

  /** {@code memwake.Resident}. Any part may be {@link Amount#UNKNOWN}. */
  record ResidentParts(
      long time,
      long resident,
      long heap,
      long metaspaceAndCode,
      long threadStacks,
      long mappedFiles,
      long untouched,
      long mallocFree,
      long nativeOverhead,
      long heapOverhead,
      boolean tracksMalloc)
      implements Event {}

  /** A sample of the Java heap's committed size. */
  record HeapSize(long time, long bytes) implements Event {}

  /** JFR says that it dropped events. */
  record DataLoss() implements Event {}

  /** The JVM wrote this chunk as it died, with the Java frames of the thread if it could. */
  record Crash(@Nullable String thread, List<String> frames) implements Event {}

  /** async-profiler kept one malloc in so many bytes. */
  record MallocInterval(long bytes) implements Event {}
}
