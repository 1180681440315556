package dev.memwake.internal.ledger;

import java.lang.ref.Reference;

/**
 * All that the ledger notes of a new block. {@link Ledger#birth} makes one for each entry.
 *
 * @param threadName as it was then, since pools rename their threads
 */
public record Birth(
    long id,
    Origin origin,
    Reference<Thread> thread,
    String threadName,
    long size,
    float weight,
    boolean resized) {}
