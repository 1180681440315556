package dev.memwake.analyzer.replay;

import dev.memwake.analyzer.growth.Levels;
import dev.memwake.analyzer.growth.Rise;
import dev.memwake.analyzer.growth.SiteHistory;
import dev.memwake.analyzer.growth.SiteHistory.Blocks;
import dev.memwake.analyzer.growth.SiteHistory.Survival;
import dev.memwake.analyzer.model.Amount;
import dev.memwake.format.State;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Shows a site of a long run at more than one scale of time. Its events may cover only the last
 * hours of a slow leak, and a step of weeks is too wide for a flood in the last minutes.
 */
final class TimeScales {
  /** A rise in a short view may be part of a cycle, unless it goes this far past the longest's. */
  private static final double NEW_GROUND = 1.25;

  private static final long LEAST_BYTES = 8 << 20;
  private static final long LEAST_HANDLES = 256;

  private TimeScales() {}

  /**
   * The site as its events show it, and then the other views that could show growth.
   *
   * @param wholeRun the recorder's coarse history, if the recording lacks the start of the run
   * @param tails the last minutes and hours, in finer steps
   * @param searchedAt when the holders of the site's live blocks were found
   */
  static List<SiteHistory> of(
      SiteHistory site, @Nullable Levels wholeRun, List<Levels> tails, long searchedAt) {
    Levels longest = wholeRun == null ? site.floors() : wholeRun;
    List<SiteHistory> views = new ArrayList<>();
    if (wholeRun == null) {
      views.add(site);
    } else {
      boolean judged = breaksNewGround(site, site.floors(), wholeRun);
      views.add(judged ? site : site.withinItsRange());
      views.add(view(site, wholeRun, searchedAt));
    }
    tails.stream()
        .filter(tail -> breaksNewGround(site, tail, longest))
        .forEach(tail -> views.add(view(site, tail, searchedAt)));
    return views;
  }

  private static boolean breaksNewGround(SiteHistory site, Levels part, Levels longest) {
    double before = longest.highestBefore(part.start());
    return before == Double.NEGATIVE_INFINITY
        || part.last() >= NEW_GROUND * before + (site.key().sized() ? LEAST_BYTES : LEAST_HANDLES);
  }

  /** A level that includes garbage proves growth only up to what a search found reachable. */
  private static SiteHistory view(SiteHistory site, Levels floors, long searchedAt) {
    Survival survival = site.survival();
    if (survival != null) {
      Amount held =
          Amount.sum(site.live().stream().filter(TimeScales::isHeld).toList(), Blocks::amount);
      double reachable = (double) (site.key().sized() ? held.knownBytes() : held.blocks());
      List<Levels> proven = new ArrayList<>();
      Rise rise = floors.rise(site.noise(), any -> true).orElse(null);
      if (rise != null && floors.isLate(searchedAt)) {
        Levels searched = floors.between(floors.start(), searchedAt);
        // The peaks of a cycle may be cut off too, so that is spared where garbage cannot matter.
        proven.add(
            searched.last() - reachable <= rise.gain() / 2 ? floors : searched.atMost(reachable));
      }
      survival = new Survival(proven, 0, survival.collectedLate());
    }
    return new SiteHistory(site.key(), floors, site.noise(), site.live(), site.ages(), survival);
  }

  private static boolean isHeld(Blocks blocks) {
    return blocks.state() != State.GARBAGE && blocks.heldBy() != null && blocks.heldBy().isProven();
  }
}
