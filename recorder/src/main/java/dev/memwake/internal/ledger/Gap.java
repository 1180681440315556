package dev.memwake.internal.ledger;

/** Something that the recorder could not watch, so that a bug there would go unseen. */
public record Gap(String code, String message) {}
