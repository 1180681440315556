/**
 * Wires one ledger, heap and quarantine to Flight Recorder, under the user's settings. It may
 * import its subpackages and {@link dev.memwake.MemoryError}.
 */
@NullMarked
package dev.memwake.internal;

import org.jspecify.annotations.NullMarked;
