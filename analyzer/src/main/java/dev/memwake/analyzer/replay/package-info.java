/**
 * Replays events into live blocks and findings, in memory that follows the live blocks. It does no
 * I/O, and of the analyzer it imports only the model.
 */
@NullMarked
package dev.memwake.analyzer.replay;

import org.jspecify.annotations.NullMarked;
