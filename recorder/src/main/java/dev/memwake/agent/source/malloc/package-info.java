/**
 * Tracks {@code malloc} inside native libraries and the JVM. An embedded async-profiler writes each
 * call to a scratch file, and the blocks that last are copied from there to the ledger, within a
 * few megabytes of heap.
 */
@NullMarked
package dev.memwake.agent.source.malloc;

import org.jspecify.annotations.NullMarked;
