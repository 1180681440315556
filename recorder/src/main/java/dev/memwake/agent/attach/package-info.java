/** Finds the blocks from before an attach, by the fields of their owners. It hooks nothing. */
@NullMarked
package dev.memwake.agent.attach;

import org.jspecify.annotations.NullMarked;
