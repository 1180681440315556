package dev.memwake.agent.source.malloc;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One malloc that the profiler saw. Only those that last get an entry in the ledger. */
final class Allocation {
  final MallocStack stack;
  final long address;
  final long size;
  final long birth;
  final String thread;

  /** The same for blocks that seem to come from one native call. */
  final long call;

  /** The time of its free, once that is seen. */
  long death;

  @Nullable MallocEntry entry;

  Allocation(MallocEvents.MallocEvent malloc, MallocStack stack) {
    this.stack = stack;
    this.address = malloc.address();
    this.size = malloc.size();
    this.birth = malloc.time();
    this.thread = malloc.caller().name;
    this.call = malloc.caller().call;
  }

  static long callsOf(List<Allocation> blocks) {
    return blocks.stream().mapToLong(block -> block.call).distinct().count();
  }
}
