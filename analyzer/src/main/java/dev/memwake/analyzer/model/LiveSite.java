package dev.memwake.analyzer.model;

import dev.memwake.format.HeldBy;
import dev.memwake.format.State;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The live blocks that share a site, a source, a state and a holder.
 *
 * @param reason why the blocks have their state, in a short sentence
 * @param heldBy null if it is not known
 * @param shares never empty, largest first
 */
public record LiveSite(
    String site,
    String source,
    State state,
    String reason,
    @Nullable HeldBy heldBy,
    boolean estimated,
    List<Share> shares,
    @Nullable Ages ages) {

  /** The blocks that one stack allocated, and one handled. */
  public record Share(Trace allocated, Trace handled, @Nullable String type, Amount amount) {}

  public Amount amount() {
    return Amount.sum(shares, Share::amount);
  }

  /** The site with the file and line of its largest share. */
  public String location() {
    Share largest = shares.get(0);
    return (largest.handled().known() ? largest.handled() : largest.allocated())
        .stack()
        .locate(site);
  }
}
