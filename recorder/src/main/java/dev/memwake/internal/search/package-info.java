/**
 * Finds the reference paths to blocks, through the heap, threads and native memory. It reports
 * facts and knows no state, and runs none of the program's code.
 */
@NullMarked
package dev.memwake.internal.search;

import org.jspecify.annotations.NullMarked;
