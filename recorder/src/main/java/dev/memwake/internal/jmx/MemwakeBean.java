package dev.memwake.internal.jmx;

import dev.memwake.format.Kind;
import dev.memwake.internal.Recorder;
import dev.memwake.internal.blackbox.BlackBox;
import dev.memwake.internal.jfr.FlightRecorderLink;
import dev.memwake.internal.ledger.Entry;
import dev.memwake.internal.ledger.Fault;
import dev.memwake.internal.ledger.Finding;
import dev.memwake.internal.ledger.LikelySites;
import dev.memwake.internal.ledger.Origin;
import dev.memwake.internal.ledger.Ownership;
import dev.memwake.internal.process.MemoryLimit;
import dev.memwake.internal.stack.Stack;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Reads the origins' running totals, so a scrape costs no search and no pause. */
public final class MemwakeBean implements MemwakeMXBean {
  private static final String NAME = "dev.memwake:type=Memwake";

  /** Each site is a time series in a monitoring system. */
  private static final int TOP_SITES = 10;

  private final Recorder recorder;
  private final @Nullable BlackBox box;
  private final MemoryLimit limit;
  private final AtomicBoolean registered = new AtomicBoolean();

  public MemwakeBean(Recorder recorder, @Nullable BlackBox box, MemoryLimit limit) {
    this.recorder = recorder;
    this.box = box;
    this.limit = limit;
  }

  /** Does nothing unless this is the first server that it is given. */
  public void registerWith(@Nullable Object server) {
    if (server instanceof MBeanServer platform && registered.compareAndSet(false, true)) {
      try {
        platform.registerMBean(this, new ObjectName(NAME));
      } catch (JMException | RuntimeException e) {
        System.err.println("memwake: " + NAME + " cannot be registered (" + e + ").");
      }
    }
  }

  @Override
  public long getLiveBytes() {
    return Math.round(outsidePools().mapToDouble(Origin::liveBytes).sum());
  }

  @Override
  public long getLiveBlocks() {
    return Math.round(outsidePools().mapToDouble(Origin::liveBlocks).sum());
  }

  @Override
  public Map<String, Long> getLiveBytesBySource() {
    return top(
        live().filter(Origin::isSized), MemwakeBean::source, Origin::liveBytes, Long.MAX_VALUE);
  }

  @Override
  public Map<String, Long> getLiveBlocksBySource() {
    return top(live(), MemwakeBean::source, Origin::liveBlocks, Long.MAX_VALUE);
  }

  @Override
  public Map<String, Long> getLiveBytesBySite() {
    return top(
        outsidePools().filter(Origin::isSized), MemwakeBean::site, Origin::liveBytes, TOP_SITES);
  }

  @Override
  public Map<String, Long> getLiveBlocksBySite() {
    return top(outsidePools(), MemwakeBean::site, Origin::liveBlocks, TOP_SITES);
  }

  @Override
  public Map<String, Long> getFindingsByKind() {
    Map<String, Long> counts = new TreeMap<>();
    Stream.of(Kind.values())
        .filter(kind -> kind != Kind.GROWTH && kind != Kind.CRASH)
        .forEach(kind -> counts.put(kind.label(), 0L));
    List<Finding> findings = new ArrayList<>(recorder.ledger().findings().all());
    findings.addAll(box == null ? List.of() : box.leaks());
    LikelySites sites = LikelySites.among(findings);
    findings.stream()
        .map(Finding::first)
        .collect(Collectors.toMap(fault -> identity(fault, sites), Fault::kind, (one, same) -> one))
        .values()
        .forEach(kind -> counts.merge(kind.label(), 1L, Long::sum));
    return counts;
  }

  @Override
  public Map<String, Long> getResidentBytesByPart() {
    return recorder.link().map(FlightRecorderLink::residentParts).orElse(Map.of());
  }

  @Override
  public long getUsedBytes() {
    return limit.now().used();
  }

  @Override
  public long getLimitBytes() {
    return limit.now().limit();
  }

  @Override
  public String writeFile() throws IOException {
    if (box == null) {
      throw new IOException("The agent has no file. Give it file=PATH.");
    }
    return box.writeNow().toString();
  }

  private Stream<Origin> live() {
    return recorder.ledger().origins().all().stream()
        .filter(origin -> origin.liveCount() > 0 && !origin.isSilent());
  }

  private Stream<Origin> outsidePools() {
    return live().filter(origin -> origin.ownership() != Ownership.LIBRARY);
  }

  private static Map<String, Long> top(
      Stream<Origin> origins,
      Function<Origin, String> key,
      ToDoubleFunction<Origin> figure,
      long most) {
    Map<String, Long> largest = new TreeMap<>();
    origins
        .collect(Collectors.groupingBy(key, Collectors.summingDouble(figure)))
        .entrySet()
        .stream()
        .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
        .limit(most)
        .forEach(each -> largest.put(each.getKey(), Math.round(each.getValue())));
    return largest;
  }

  /** A report joins the ledger's findings of one kind and site. */
  private static List<@Nullable Object> identity(Fault fault, LikelySites sites) {
    Entry entry = fault.entry();
    Stack site =
        entry == null ? null : Objects.requireNonNullElse(sites.siteOf(fault), entry.siteStack());
    return Arrays.asList(fault.kind(), site == null ? null : site.site());
  }

  private static String source(Origin origin) {
    return origin.blockType().source();
  }

  private static String site(Origin origin) {
    return origin.stack().site();
  }
}
