/**
 * Rewrites classes so that they call hooks, through one bridge class in {@code java.base}. It is
 * the only package that imports ASM, and knows nothing of the ledger.
 */
@NullMarked
package dev.memwake.agent.weave;

import org.jspecify.annotations.NullMarked;
