package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.model.Gap;
import dev.memwake.analyzer.model.Resident;
import dev.memwake.analyzer.model.Resident.Part;
import dev.memwake.analyzer.model.event.Event;
import dev.memwake.format.HeldBy;
import dev.memwake.format.State;
import dev.memwake.format.Units;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a report says of a run that was killed: how near it was to its limit, and what filled it.
 */
final class LastWords {
  private static final int MOST_PARTS = 3;

  private LastWords() {}

  static Gap of(RunReplay run, Event.Interim last, Resident.@Nullable Sample resident) {
    return Gap.hiding(
        "killed",
        "The process"
            + (run.pid() == 0 ? "" : " " + run.pid())
            + " did not exit in order: it was killed or halted, unless it is still running. Its"
            + " file was last written "
            + Units.time(Duration.ofNanos(run.duration()))
            + " into the recording"
            + usage(last)
            + (resident == null ? "" : parts(resident))
            + topSite(run));
  }

  private static String usage(Event.Interim last) {
    if (last.used() == 0) {
      return ".";
    }
    return ", when it used "
        + Units.size((double) last.used())
        + (last.limit() == 0
            ? ", with no limit known."
            : ", which is "
                + Math.round(100.0 * last.used() / last.limit())
                + "% of its limit of "
                + Units.size((double) last.limit())
                + ".");
  }

  private static String parts(Resident.Sample resident) {
    String largest =
        Stream.of(Part.values())
            .filter(resident::has)
            .sorted(Comparator.comparingLong(resident::known).reversed())
            .limit(MOST_PARTS)
            .map(part -> part.title() + " " + Units.size((double) resident.known(part)))
            .collect(Collectors.joining(", "));
    return largest.isEmpty() ? "" : " The largest parts: " + largest + ".";
  }

  /** A pool is as large as what is in it, so it is named only if no site has a quarter of that. */
  private static String topSite(RunReplay run) {
    Map<String, List<Origin>> bySite =
        run.origins.stream()
            .filter(origin -> origin.liveAmount().knownBytes() > 0)
            .collect(Collectors.groupingBy(Origin::site));
    return bySite.entrySet().stream()
        .max(
            Comparator.comparingDouble(
                site -> site.getValue().stream().mapToDouble(LastWords::blame).sum()))
        .map(
            site ->
                " The top site is "
                    + site.getKey()
                    + ", with "
                    + Units.size(
                        site.getValue().stream().mapToDouble(each -> each.live.bytes).sum())
                    + holder(site.getValue()))
        .orElse("");
  }

  private static double blame(Origin origin) {
    return origin.live.bytes / (origin.state == State.POOL ? 4 : 1);
  }

  private static String holder(List<Origin> origins) {
    HeldBy path =
        origins.stream()
            .sorted(Comparator.comparingDouble(origin -> -origin.live.bytes))
            .map(origin -> origin.heldBy)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    if (path == null) {
      return ".";
    }
    return ", held by " + (path.isLost() ? "nothing" : String.join(" -> ", path.steps())) + ".";
  }
}
