/**
 * The JFR events that the recorder writes, which are its only contract with the analyzer. This
 * package imports nothing else of Memwake's.
 */
@NullMarked
package dev.memwake.event;

import org.jspecify.annotations.NullMarked;
