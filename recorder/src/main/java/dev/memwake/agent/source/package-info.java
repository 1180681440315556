/**
 * One class for each source of blocks, which tells the ledger of births, releases and uses. It may
 * import the weaving, tracking and internal packages.
 */
@NullMarked
package dev.memwake.agent.source;

import org.jspecify.annotations.NullMarked;
