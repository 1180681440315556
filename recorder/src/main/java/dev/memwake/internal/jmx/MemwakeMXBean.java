package dev.memwake.internal.jmx;

import java.io.IOException;
import java.util.Map;

/** {@code dev.memwake:type=Memwake}. With sampling, bytes and blocks are estimates. */
public interface MemwakeMXBean {
  /**
   * Pools are left out of the totals and the sites, since they hold the blocks that are counted.
   */
  long getLiveBytes();

  long getLiveBlocks();

  Map<String, Long> getLiveBytesBySource();

  Map<String, Long> getLiveBlocksBySource();

  /** Of the ten sites that have most. */
  Map<String, Long> getLiveBytesBySite();

  /** Of the ten sites that have most. */
  Map<String, Long> getLiveBlocksBySite();

  /** Every kind that the recorder can find is there, so that an alert sees it rise from zero. */
  Map<String, Long> getFindingsByKind();

  Map<String, Long> getResidentBytesByPart();

  /** What counts against the limit. */
  long getUsedBytes();

  /** Zero if no limit is known. */
  long getLimitBytes();

  /** Brings the file of {@code file=} up to date, and returns its name. */
  String writeFile() throws IOException;
}
