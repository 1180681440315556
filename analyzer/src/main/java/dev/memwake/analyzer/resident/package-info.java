/**
 * Splits a process's resident size into parts, and finds growth that no finding covers. Of the
 * analyzer it imports only the model and the growth rule.
 */
@NullMarked
package dev.memwake.analyzer.resident;

import org.jspecify.annotations.NullMarked;
