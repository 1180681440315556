package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.event.Event;
import dev.memwake.format.BlockIds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Splits a run's origins by the states and holders that a census has for their blocks. */
record CensusVerdicts(List<Origin> origins, BlockTable table) {
  void apply(Census census) {
    setApartBlocksBornAfter(census);
    census.rows().forEach(this::apply);
  }

  private void apply(Origin origin, List<Event.LiveRow> rows) {
    for (Event.LiveRow row : rows) {
      String ids = row.blockIds();
      if (ids != null) {
        Origin part = sibling(origin);
        part.judgeAs(row);
        origin.transfer(part, (double) row.amount().blocks(), (double) row.amount().knownBytes());
        BlockIds.read(
            ids, (long) Math.ceil(origin.listed + part.live.blocks), id -> move(id, origin, part));
      }
    }
    rows.stream().filter(row -> row.blockIds() == null).forEach(origin::judgeAs);
  }

  /** A census says nothing of the blocks that were born after it. */
  private void setApartBlocksBornAfter(Census census) {
    List<BlockTable.Entry> later = new ArrayList<>();
    table.forEach(
        block -> {
          if (block.birth() > census.event().end() && census.rows().containsKey(block.origin())) {
            later.add(block);
          }
        });
    Map<Origin, Origin> unjudged = new HashMap<>();
    for (BlockTable.Entry block : later) {
      Origin sibling = unjudged.computeIfAbsent(block.origin(), this::sibling);
      block.origin().transfer(sibling, block.weight(), block.bytes());
      table.put(block.movedTo(sibling));
    }
  }

  private Origin sibling(Origin origin) {
    Origin sibling = origin.sibling(origins.size());
    origins.add(sibling);
    return sibling;
  }

  private void move(long block, Origin from, Origin to) {
    BlockTable.Entry entry = table.remove(block);
    if (entry != null) {
      table.put(entry.origin() == from ? entry.movedTo(to) : entry);
    }
  }
}
