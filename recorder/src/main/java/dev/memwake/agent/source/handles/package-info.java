/**
 * The sources for libraries' native handles and for the user's own classes. It knows them only by
 * name, and may import the runtime, weaving and internal packages.
 */
@NullMarked
package dev.memwake.agent.source.handles;

import org.jspecify.annotations.NullMarked;
