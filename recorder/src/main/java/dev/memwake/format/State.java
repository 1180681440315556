package dev.memwake.format;

/** Why a block is live. Only {@link #LEAKED} is a finding. */
public enum State implements Labelled {
  LEAKED,
  /** It looks leaked, but its release may have gone unseen. */
  POSSIBLY_LEAKED,
  /** In use, or not judged. */
  LIVE,
  /** The GC will release it, once the program lets go of it. */
  REACHABLE,
  /** The program has let go of it, and the GC has yet to release it. */
  GARBAGE,
  /** It waits for reuse, or is capacity that a library holds. */
  POOL,
  /** It is kept for as long as the process or its thread lasts. */
  PERMANENT
}
