package dev.memwake.analyzer.report;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Resident;
import dev.memwake.analyzer.model.Resident.Part;
import dev.memwake.analyzer.model.Resident.Sample;
import dev.memwake.analyzer.report.Lines.Style;
import dev.memwake.format.Units;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The parts of the resident size as a table, and what every format says of them. */
final class ResidentText {
  private ResidentText() {}

  static void summary(Lines lines, Resident resident) throws IOException {
    String end = size(resident.last().residentBytes()) + " at the end. ";
    lines
        .add(Style.BOLD, "Resident size: ")
        .prose((end + String.join(" ", notes(resident))).strip());
  }

  static void table(Lines lines, Resident resident) throws IOException {
    lines.line("");
    summary(lines, resident);
    if (resident.last().has(Part.MAPPED_FILES)) {
      List<List<String>> rows = new ArrayList<>();
      for (Part part : Part.values()) {
        rows.add(
            List.of(size(resident.first().of(part)), size(resident.last().of(part)), part.title()));
      }
      lines.table("rrl", List.of("at first", "at the end", "part"), rows);
    }
  }

  /** A sentence or two in each element. */
  static List<String> notes(Resident resident) {
    Sample first = resident.first();
    Sample last = resident.last();
    List<String> notes = new ArrayList<>();
    if (resident.processes() > 1) {
      notes.add(
          "This is one of "
              + resident.processes()
              + " processes: one that grew unexplained, or else the largest.");
    }
    if (!last.has(Part.MAPPED_FILES)) {
      notes.add(
          "It went from "
              + size(first.residentBytes())
              + " to "
              + size(last.residentBytes())
              + ", and tracked blocks from "
              + size(first.trackedBytes())
              + " to "
              + size(last.trackedBytes())
              + ". Its other parts are measured only by the agent, on Linux.");
    }
    if (!resident.rose().isEmpty()) {
      notes.add(
          resident.rose().stream()
              .map(part -> part.title() + " by " + size(last.known(part) - first.known(part)))
              .collect(Collectors.joining(", ", "What rose: ", ".")));
    }
    if (!last.has(Part.MALLOC_FREE) && last.has(Part.UNTRACKED)) {
      notes.add("The untracked part includes malloc's free space.");
    }
    if (resident.fragmented()) {
      notes.add(
          "Fragmentation: malloc keeps "
              + size(last.of(Part.MALLOC_FREE))
              + " that was freed, which is no leak. Give it back with"
              + " -XX:TrimNativeHeapInterval=5000, or run with"
              + " MALLOC_ARENA_MAX=2 or with jemalloc.");
    }
    return notes;
  }

  private static String size(long bytes) {
    return bytes == Amount.UNKNOWN ? "unknown" : Units.size((double) bytes);
  }
}
