/**
 * Shows the ledger's figures over JMX, for dashboards and alerts. The names of the MXBean and of
 * its attributes are public, but its Java types are not.
 */
@NullMarked
package dev.memwake.internal.jmx;

import org.jspecify.annotations.NullMarked;
