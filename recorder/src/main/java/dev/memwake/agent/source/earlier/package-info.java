/**
 * Recognizes, by their fields, the objects that own native memory from before an attach. It hooks
 * nothing.
 */
@NullMarked
package dev.memwake.agent.source.earlier;

import org.jspecify.annotations.NullMarked;
