/**
 * What the reader hands to the replay: a recording's events with no trace of the parser. This
 * package imports only the model.
 */
@NullMarked
package dev.memwake.analyzer.model.event;

import org.jspecify.annotations.NullMarked;
