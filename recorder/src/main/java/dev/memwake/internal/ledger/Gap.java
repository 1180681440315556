package dev.memwake.internal.ledger;

/** Something that the recorder could not watch. */
public record Gap(String code, String message, boolean couldHideFinding) {
  public Gap(String code, String message) {
    this(code, message, true);
  }
}
