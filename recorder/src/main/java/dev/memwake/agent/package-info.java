/**
 * Starts the agent: reads its options, installs the sources and arms them while a recording runs.
 * It may import its subpackages and the internal ones.
 */
@NullMarked
package dev.memwake.agent;

import org.jspecify.annotations.NullMarked;
