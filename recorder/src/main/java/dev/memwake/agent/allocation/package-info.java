/**
 * Stands in for the allocators of raw memory, and checks the uses of their addresses. It may import
 * the hooks, weaving and internal packages.
 */
@NullMarked
package dev.memwake.agent.allocation;

import org.jspecify.annotations.NullMarked;
