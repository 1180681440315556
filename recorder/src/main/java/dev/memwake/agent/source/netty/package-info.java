/**
 * The source for Netty's reference-counted buffers, in any version and under any relocation. It
 * knows Netty only by name, and may import the hooks, allocation, attach, weaving and internal
 * packages.
 */
@NullMarked
package dev.memwake.agent.source.netty;

import org.jspecify.annotations.NullMarked;
