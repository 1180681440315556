package dev.memwake.internal.jfr;

import dev.memwake.internal.process.MemoryLimit;
import dev.memwake.internal.verdict.Ruling;
import java.nio.file.Path;
import java.util.List;

/** What a census adds while a file is kept up to date, since it may be the process's last word. */
public interface Outlook {
  /**
   * The rulings of a search that was made ahead of need.
   *
   * @param began by {@link System#nanoTime}
   */
  record Holders(List<Ruling> rulings, long began) {
    public static final Holders NONE = new Holders(List.of(), 0);
  }

  /** The fields of a {@code memwake.History} event. */
  record History(
      String site, String source, boolean pool, boolean sized, long span, String floors) {}

  Holders holders();

  /** Empty while the file is far from dropping a chunk. */
  List<History> history();

  MemoryLimit.Usage usage();

  /** Ends the recording for a JVM that is about to halt on a fault, and returns its file. */
  Path abort();
}
