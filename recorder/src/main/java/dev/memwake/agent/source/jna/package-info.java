/** The source for JNA's memory and its calls of C. It knows the library only by name. */
@NullMarked
package dev.memwake.agent.source.jna;

import org.jspecify.annotations.NullMarked;
