/**
 * Lists the sources, each of which tells the ledger of births, releases and uses. Its subpackages
 * hold them.
 */
@NullMarked
package dev.memwake.agent.source;

import org.jspecify.annotations.NullMarked;
