/**
 * Writes the ledger as JFR events. It is the only internal package that imports {@code jdk.jfr} or
 * the events, so the rest works where JFR is absent.
 */
@NullMarked
package dev.memwake.internal.jfr;

import org.jspecify.annotations.NullMarked;
