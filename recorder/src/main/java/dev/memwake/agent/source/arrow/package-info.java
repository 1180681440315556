/** The source for Apache Arrow's buffers. It knows the library only by name. */
@NullMarked
package dev.memwake.agent.source.arrow;

import org.jspecify.annotations.NullMarked;
