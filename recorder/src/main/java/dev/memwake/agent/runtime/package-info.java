/**
 * What every source needs: whether to track a block, where to keep it, and what to do on a fault.
 * It may import the weaving and internal packages.
 */
@NullMarked
package dev.memwake.agent.runtime;

import org.jspecify.annotations.NullMarked;
