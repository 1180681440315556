package dev.memwake.agent.source.malloc;

/**
 * What the allocator's own records say of a block. The profiler misses a free while it changes its
 * file, through a pointer that a library saved before the hooks went in, in a downcall, and in
 * {@code realloc(p, 0)}.
 */
enum ChunkState {
  IN_USE,
  FREE,
  /** It looks free, but so could a block whose first bytes the program never wrote. */
  PERHAPS_FREE,
  /** The allocator is not one whose records Memwake can read. */
  UNKNOWN;

  /** Asks the allocator. */
  interface Reader {
    /** The address and the size are those of a malloc. */
    ChunkState stateOf(long address, long size);
  }
}
