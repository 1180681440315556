/**
 * Turns the ledger's and the search's facts into a state for each live block, with its reason. No
 * other package chooses a state.
 */
@NullMarked
package dev.memwake.internal.verdict;

import org.jspecify.annotations.NullMarked;
