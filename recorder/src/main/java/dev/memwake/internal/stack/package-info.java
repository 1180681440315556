/**
 * Captures and interns stacks, and knows whose code each frame is. It imports only the format
 * package.
 */
@NullMarked
package dev.memwake.internal.stack;

import org.jspecify.annotations.NullMarked;
