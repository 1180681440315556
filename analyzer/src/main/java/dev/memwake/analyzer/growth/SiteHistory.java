package dev.memwake.analyzer.growth;

import dev.memwake.analyzer.model.Ages;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.analyzer.model.BlockOrigin;
import dev.memwake.analyzer.model.Example;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.analyzer.model.Growth;
import dev.memwake.analyzer.model.Trace;
import dev.memwake.analyzer.model.Variant;
import dev.memwake.format.Cause;
import dev.memwake.format.Frames;
import dev.memwake.format.HeldBy;
import dev.memwake.format.State;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How one site's memory moved, in bytes, or in blocks where its sizes are unknown.
 *
 * @param floors the lowest level of each step of time, until the program's work ended
 * @param noise how far chance, sampling and lost events may have moved the level
 * @param live its blocks at the end of that history, or at the peak if they are freed in batches
 * @param survival null unless the GC frees its blocks
 */
public record SiteHistory(
    Key key,
    Levels floors,
    double noise,
    List<Blocks> live,
    @Nullable Ages ages,
    @Nullable Survival survival) {

  /** A pool is memory that the program did not ask for: a pool's capacity, or the JVM's own. */
  public record Key(String site, String source, boolean pool, boolean sized) {
    public Key at(String otherSite) {
      return new Key(otherSite, source, pool, sized);
    }
  }

  /**
   * Live blocks that share an origin and a verdict.
   *
   * @param likelySite where they count, if they have only a library's hot line
   * @param judged whether a search gave them their state, rather than an event on the way
   */
  public record Blocks(
      BlockOrigin origin,
      State state,
      @Nullable HeldBy heldBy,
      Trace handled,
      @Nullable String likelySite,
      Amount amount,
      boolean judged) {

    /** The program's method that last handled them, or else the one that allocated them. */
    public String site() {
      return handled.known()
          ? Frames.method(handled.stack().frames().get(0))
          : Objects.requireNonNullElse(likelySite, origin.site());
    }

    private Variant variant() {
      return new Variant(
          Cause.GROWTH,
          amount,
          amount.blocks(),
          origin.test(),
          origin.allocated(),
          handled,
          Trace.NONE,
          Trace.NONE,
          state == State.GARBAGE ? null : heldBy,
          Example.NONE);
    }
  }

  /**
   * What proves that blocks which the GC frees were no garbage.
   *
   * @param seenAlive the level that was certainly reachable, up to each late collection or search
   * @param bornBefore the part of the last level that is older than the recording
   * @param collectedLate whether a late collection saw the whole heap
   */
  public record Survival(List<Levels> seenAlive, double bornBefore, boolean collectedLate) {}

  /** The same, for a site whose longer history shows that these levels are nothing new. */
  public SiteHistory withinItsRange() {
    return new SiteHistory(key, floors, Double.POSITIVE_INFINITY, live, ages, survival);
  }

  public boolean isWithinItsRange() {
    return noise == Double.POSITIVE_INFINITY;
  }

  /** Whether any of its blocks count under one of these sites. */
  public boolean isAmong(Set<String> sites) {
    return sites.contains(key.site()) || live.stream().map(Blocks::site).anyMatch(sites::contains);
  }

  public List<Blocks> inState(State state) {
    return live.stream().filter(blocks -> blocks.state() == state).toList();
  }

  public Amount amount() {
    return Amount.sum(live, Blocks::amount);
  }

  public boolean isMostlyGarbage() {
    Amount garbage = Amount.sum(inState(State.GARBAGE), Blocks::amount);
    return garbage.blocks() > 0
        && (key.sized()
            ? 2 * garbage.knownBytes() >= amount().knownBytes()
            : 2 * garbage.blocks() >= amount().blocks());
  }

  public boolean wasSearched() {
    return live.stream().anyMatch(blocks -> blocks.judged() || blocks.heldBy() != null);
  }

  public boolean isFreedInBatches() {
    return largest().origin().isFreedInBatches();
  }

  /** The live blocks that take the most. */
  public Blocks largest() {
    return Collections.min(live, Comparator.comparing(Blocks::amount, Amount.LARGEST_FIRST));
  }

  /** The finding for a rise that is proven. Empty if all that is left is garbage. */
  public Optional<Finding> growth(Rise rise, long recordingStart) {
    List<Blocks> held = live.stream().filter(each -> each.state() != State.GARBAGE).toList();
    // What the search did not find, and yet outlived collections, was on some thread's stack.
    List<Variant> variants =
        (held.isEmpty() ? live.stream().filter(Blocks::judged) : held.stream())
            .map(Blocks::variant)
            .toList();
    if (variants.isEmpty()) {
      return Optional.empty();
    }
    Duration began = Duration.ofNanos(Math.max(0, rise.onset() - recordingStart));
    var growth = new Growth(rise.perSecond(), began, rise.duration(), ages);
    return Optional.of(Finding.ofGrowth(key.source(), key.site(), estimated(), variants, growth));
  }

  boolean estimated() {
    return live.stream().anyMatch(blocks -> blocks.origin().estimated());
  }
}
