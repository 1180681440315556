/**
 * Captures and interns stacks, and finds the site in each. It imports nothing else of Memwake's.
 */
@NullMarked
package dev.memwake.internal.stack;

import org.jspecify.annotations.NullMarked;
