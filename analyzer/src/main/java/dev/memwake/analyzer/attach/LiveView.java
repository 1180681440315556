package dev.memwake.analyzer.attach;

import dev.memwake.analyzer.model.Ages;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.Analysis;
import dev.memwake.analyzer.model.LiveSite;
import dev.memwake.analyzer.model.Resident;
import dev.memwake.analyzer.report.Printable;
import dev.memwake.format.Frames;
import dev.memwake.format.State;
import dev.memwake.format.Units;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The lines of the live view: the parts of resident size, and the largest sites. */
public final class LiveView {
  /** With the rest, it fits a terminal of 24 lines. */
  private static final int SITES = 10;

  /** A rate over a single second would mostly show the sampler's luck. */
  private static final Duration RATE_OVER = Duration.ofSeconds(10);

  private static final String ROW = "%10s %13s %9s  %-19s  %s";

  private final long pid;
  private final Deque<Moment> recent = new ArrayDeque<>();

  private record Site(String name, String source, boolean pool) {}

  private record Moment(Duration time, Map<Site, Long> bytes) {}

  public LiveView(long pid) {
    this.pid = pid;
  }

  /** The analysis is of the recording so far, or null while nothing of it can be read. */
  public List<String> lines(Duration elapsed, @Nullable Analysis analysis) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "Recording process " + pid + " for " + Units.time(elapsed) + ". Ctrl-C stops and reports.");
    if (analysis != null) {
      Resident resident = analysis.resident();
      if (resident != null) {
        lines.add("");
        addResident(resident, lines);
      }
      lines.add("");
      addSites(analysis, lines);
    }
    return lines.stream().map(Printable::of).toList();
  }

  private static void addResident(Resident resident, List<String> lines) {
    Resident.Sample first = resident.first();
    Resident.Sample last = resident.last();
    lines.add(
        part(
            last.residentBytes(),
            first.residentBytes(),
            "resident, and the change since the attach"));
    for (Resident.Part part : Resident.Part.values()) {
      if (last.of(part) != Amount.UNKNOWN) {
        long before = first.of(part) == Amount.UNKNOWN ? last.of(part) : first.of(part);
        lines.add(part(last.of(part), before, "  " + part.title()));
      }
    }
  }

  private static String part(long now, long before, String title) {
    return "%10s %13s  %s"
        .formatted(Units.size((double) now), signed((double) (now - before)), title);
  }

  private void addSites(Analysis analysis, List<String> lines) {
    Map<Site, List<LiveSite>> sites =
        analysis.live().stream()
            .collect(
                Collectors.groupingBy(
                    row -> new Site(row.site(), row.source(), row.state() == State.POOL)));
    Map<Site, Long> bytes = new HashMap<>();
    sites.forEach((site, rows) -> bytes.put(site, amountOf(rows).knownBytes()));
    Moment before = remember(new Moment(analysis.duration(), bytes));
    double seconds = analysis.duration().minus(before.time()).toMillis() / 1e3;
    lines.add(ROW.formatted("live", "rate", "oldest", "source", "site"));
    sites.entrySet().stream()
        .sorted(Comparator.comparing(site -> amountOf(site.getValue()), Amount.LARGEST_FIRST))
        .limit(SITES)
        .forEach(
            site -> {
              Amount amount = amountOf(site.getValue());
              long gain = amount.knownBytes() - before.bytes().getOrDefault(site.getKey(), 0L);
              // What was there before the attach only turns up, and cannot grow.
              boolean moves = gain < 0 || !isEarlier(site.getValue());
              String rate =
                  seconds > 0 && amount.sized() && moves ? signed(gain / seconds) + "/s" : "";
              lines.add(row(site.getKey(), site.getValue(), rate));
            });
  }

  /** Returns the moment from which rates are taken. */
  private Moment remember(Moment now) {
    recent.add(now);
    while (recent.size() > 2
        && now.time().minus(recent.element().time()).compareTo(RATE_OVER) > 0) {
      recent.remove();
    }
    return recent.element();
  }

  private static String row(Site site, List<LiveSite> rows, String rate) {
    Amount amount = amountOf(rows);
    String about = rows.stream().anyMatch(LiveSite::estimated) ? "~" : "";
    String oldest =
        rows.stream()
            .flatMap(row -> Stream.ofNullable(row.ages()))
            .map(Ages::oldest)
            .max(Comparator.naturalOrder())
            .map(age -> (isEarlier(rows) ? ">" : "") + Units.time(age))
            .orElse("");
    return ROW.formatted(
        about
            + (amount.sized()
                ? Units.size((double) amount.bytes())
                : Units.count(amount.blocks(), "block")),
        rate,
        oldest,
        site.source() + (site.pool() ? ", pool" : ""),
        rows.get(0).location());
  }

  private static boolean isEarlier(List<LiveSite> rows) {
    return rows.get(0).site().equals(Frames.BEFORE_THE_ATTACH);
  }

  private static Amount amountOf(List<LiveSite> rows) {
    return Amount.sum(rows, LiveSite::amount);
  }

  private static String signed(double bytes) {
    return Math.abs(bytes) < 1 ? "0" : (bytes > 0 ? "+" : "") + Units.size(bytes);
  }
}
