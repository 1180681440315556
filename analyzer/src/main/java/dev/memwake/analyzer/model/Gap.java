package dev.memwake.analyzer.model;

/**
 * Something that the recording lacks.
 *
 * @param code a stable name for scripts
 * @param message the cause, and what follows from it
 * @param couldHideFinding whether a recording with no finding may yet have had one
 */
public record Gap(String code, String message, boolean couldHideFinding) {
  public static final String UNTRACKED_GROWTH = "untracked-growth";
  public static final String RESIDENT_GROWTH = "resident-growth";
  public static final String POSSIBLY_LEAKED = "possibly-leaked";

  public static Gap hiding(String code, String message) {
    return new Gap(code, message, true);
  }

  public static Gap harmless(String code, String message) {
    return new Gap(code, message, false);
  }
}
