/**
 * Keeps the file of {@code file=} a whole recording while the program runs, so that it explains a
 * process that is killed. It decides when to write, and when to search for holders ahead of need.
 */
@NullMarked
package dev.memwake.internal.blackbox;

import org.jspecify.annotations.NullMarked;
