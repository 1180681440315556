/**
 * Searches the heap for the holder of each live block, and judges the block by it. It imports the
 * ledger, heap and stack packages.
 */
@NullMarked
package dev.memwake.internal.verdict;

import org.jspecify.annotations.NullMarked;
