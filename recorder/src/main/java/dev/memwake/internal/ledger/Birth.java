package dev.memwake.internal.ledger;

/** All that the ledger notes of a new block. {@link Ledger#birth} makes one for each entry. */
public record Birth(
    long id, Origin origin, String thread, long size, float weight, boolean resized) {}
