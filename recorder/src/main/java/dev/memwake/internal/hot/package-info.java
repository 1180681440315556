/**
 * Decides when a line's blocks may go without a walk of the stack and without events. A line is hot
 * once thousands of its blocks have been released, and is walked again when one of them stays.
 */
@NullMarked
package dev.memwake.internal.hot;

import org.jspecify.annotations.NullMarked;
