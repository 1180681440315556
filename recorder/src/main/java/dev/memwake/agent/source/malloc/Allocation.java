package dev.memwake.agent.source.malloc;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One malloc that the profiler saw. Only those that last get an entry in the ledger. */
final class Allocation {
  final CallSite site;
  final long address;
  final long size;
  final float weight;
  final long birth;
  final String thread;

  /** The same for blocks that seem to come from one native call. */
  final long call;

  long death;

  /** As of the last import. */
  volatile ChunkState chunk = ChunkState.UNKNOWN;

  /** Only while the file of its birth is being read. */
  @Nullable RecordedStack recorded;

  /** Null until it has lasted. */
  @Nullable MallocStack stack;

  @Nullable MallocEntry entry;

  Allocation(
      long birth, long address, long size, float weight, CallingThread by, RecordedStack recorded) {
    this.site = recorded.site;
    this.address = address;
    this.size = size;
    this.weight = weight;
    this.birth = birth;
    this.thread = by.name;
    this.call = by.call();
    this.recorded = recorded;
  }

  static long callsOf(List<Allocation> blocks) {
    return blocks.stream().mapToLong(block -> block.call).distinct().count();
  }

  double weightedBytes() {
    return (double) weight * size;
  }
}
