/** The source for LWJGL's allocators. It knows the library only by name. */
@NullMarked
package dev.memwake.agent.source.lwjgl;

import org.jspecify.annotations.NullMarked;
