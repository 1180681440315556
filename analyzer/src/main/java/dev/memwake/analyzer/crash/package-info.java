/** Explains a crash by the block at its address. Of the analyzer it imports only the model. */
@NullMarked
package dev.memwake.analyzer.crash;

import org.jspecify.annotations.NullMarked;
