package dev.memwake.analyzer.resident;

import static dev.memwake.analyzer.resident.ResidentGrowth.LEAST_BYTES;

import dev.memwake.analyzer.growth.Levels;
import dev.memwake.analyzer.growth.Rise;
import dev.memwake.analyzer.growth.SiteHistory;
import dev.memwake.analyzer.model.Finding;
import dev.memwake.format.SourceNames;
import dev.memwake.format.State;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongToDoubleFunction;

/** Makes findings of the sites in C and in the JVM whose growth only the process's can prove. */
final class ProvenSites {
  private static final double LEAST_IF_FREES_ARE_UNSEEN = 512 << 10;

  private final List<SiteHistory> sites;
  private final Levels process;
  private final long recordingStart;

  // The first sample, the end of warm-up and the last sample.
  private final long start;
  private final long warm;
  private final long end;

  /** Takes the sites that nothing explains yet, of a process whose parts were measured. */
  ProvenSites(List<SiteHistory> sites, ProcessLevels levels, long recordingStart) {
    this.sites = sites;
    this.process = levels.programs();
    this.recordingStart = recordingStart;
    start = levels.samples.firstKey();
    end = levels.samples.lastKey();
    warm = start + (end - start) / 5;
  }

  /** For a process that passes the growth rule. */
  List<Finding> inStepWith(RisingSites rising) {
    List<SiteHistory> suspects = rising.ofMalloc().stream().filter(sites::contains).toList();
    // What lies under handles is theirs to answer for, if they pile up.
    boolean underHandles =
        suspects.stream().allMatch(site -> site.key().pool()) && rising.ofHandles().isEmpty();
    return findings(
        suspects,
        site -> Optional.of(rising.riseOf(site)).filter(any -> site.key().pool() == underHandles));
  }

  /** For any other. The allowance is what it may gain from a time on for other reasons. */
  List<Finding> withoutASteadyRise(LongToDoubleFunction allowance) {
    return findings(sites, site -> byItsPeak(site, allowance).or(() -> despiteUnseenFrees(site)));
  }

  /**
   * What the JVM frees in batches makes the process rise in uneven steps, which fail the rule. Such
   * a site is to blame if its peak is much of a large gain that went on after warm-up.
   */
  private Optional<Rise> byItsPeak(SiteHistory site, LongToDoubleFunction allowance) {
    if (!site.isFreedInBatches()) {
      return Optional.empty();
    }
    double gain = process.gainSince(start) - allowance.applyAsDouble(start);
    boolean proven =
        gain >= LEAST_BYTES
            && process.gainSince(warm) - allowance.applyAsDouble(warm) >= LEAST_BYTES / 2.0
            && (double) site.amount().knownBytes() >= Math.max((double) LEAST_BYTES, gain / 3);
    return proven ? Optional.of(riseOf(gain, start)) : Optional.empty();
  }

  /**
   * Only glibc can be asked whether it has a block back. But any allocator would hand a freed
   * address out again, which ends its block, so a site that grows along with the process is real.
   */
  private Optional<Rise> despiteUnseenFrees(SiteHistory site) {
    if (!site.key().source().equals(SourceNames.MALLOC)
        || site.inState(State.POSSIBLY_LEAKED).isEmpty()) {
      return Optional.empty();
    }
    double gain = site.floors().gainSince(warm);
    boolean proven =
        gain >= Math.max(LEAST_IF_FREES_ARE_UNSEEN, RisingSites.TIMES_THE_NOISE * site.noise())
            && site.floors().risesThroughout(warm)
            && process.gainSince(warm) >= gain / 2;
    return proven ? Optional.of(riseOf(gain, warm)) : Optional.empty();
  }

  private Rise riseOf(double gain, long from) {
    return new Rise(gain, gain * 1e9 / (double) (end - from), from, warm, end, 0);
  }

  private List<Finding> findings(
      List<SiteHistory> suspects, Function<SiteHistory, Optional<Rise>> proof) {
    return suspects.stream()
        .flatMap(
            site -> proof.apply(site).flatMap(rise -> site.growth(rise, recordingStart)).stream())
        .toList();
  }
}
