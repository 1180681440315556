package dev.memwake.analyzer.read;

import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.analyzer.read.Fields.Row;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decodes the agent's samples of resident size. */
final class ResidentEvents {
  private ResidentEvents() {}

  static Event decode(Row row) {
    return new Event.ResidentParts(
        row.time("startTime"),
        Math.max(0, row.number("resident")),
        row.size("heap"),
        row.size("metaspaceAndCode"),
        row.size("threadStacks"),
        row.size("mappedFiles"),
        Math.max(0, row.number("untouched")),
        row.sizeIfAny("trackedUntouched"),
        // glibc always keeps something. Early recorders wrote 0 under another allocator.
        row.number("mallocFree") > 0 ? row.number("mallocFree") : Amount.UNKNOWN,
        row.sizeIfAny("mallocTotal"),
        row.size("nativeOverhead"),
        row.size("heapOverhead"),
        row.sizeIfAny("quarantine"),
        Event.MallocTracking.of(row.flag("tracksMalloc"), row.isSet("autoMalloc")),
        categories(row.optionalText("jvmCategories")));
  }

  private static Map<String, Long> categories(@Nullable String lines) {
    return Objects.requireNonNullElse(lines, "")
        .lines()
        .filter(line -> line.matches("[\\w ]+=\\d{1,18}"))
        .map(line -> line.split("=", 2))
        .collect(Collectors.toMap(pair -> pair[0], pair -> Long.valueOf(pair[1]), Math::max));
  }
}
