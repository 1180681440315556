/**
 * The life cycle of blocks, their faults and the verdicts on them. It imports only the stack
 * package, and knows neither memory nor JFR.
 */
@NullMarked
package dev.memwake.internal.ledger;

import org.jspecify.annotations.NullMarked;
