/**
 * What a source's hooks work with: whether to track a block, which stack it gets, and what a
 * failure does. It may import the weaving and internal packages.
 */
@NullMarked
package dev.memwake.agent.hooks;

import org.jspecify.annotations.NullMarked;
