package dev.memwake.analyzer.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The live blocks that share a site, a source and a state.
 *
 * @param shares never empty, largest first
 */
public record LiveSite(
    String site,
    String source,
    State state,
    boolean estimated,
    List<Share> shares,
    @Nullable Ages ages) {

  /** The blocks that one stack allocated. */
  public record Share(Trace allocated, @Nullable String type, Amount amount) {}

  public Amount amount() {
    return Amount.sum(shares, Share::amount);
  }

  /** The site with the file and line of its largest share. */
  public String location() {
    return shares.get(0).allocated().stack().locate(site);
  }
}
