/**
 * The sources that a handles file or {@code zombies=} describes, Memwake's own and the user's. It
 * knows their classes only by name.
 */
@NullMarked
package dev.memwake.agent.source.described;

import org.jspecify.annotations.NullMarked;
