/**
 * The JFR events that the recorder writes, as docs/events.md describes them. This package imports
 * nothing else of Memwake's.
 */
@NullMarked
package dev.memwake.event;

import org.jspecify.annotations.NullMarked;
