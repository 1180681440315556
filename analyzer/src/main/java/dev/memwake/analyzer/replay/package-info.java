/**
 * Replays events into live blocks, in memory that follows those blocks, and has {@code growth},
 * {@code resident} and {@code crash} judge the result. It does no I/O.
 */
@NullMarked
package dev.memwake.analyzer.replay;

import org.jspecify.annotations.NullMarked;
