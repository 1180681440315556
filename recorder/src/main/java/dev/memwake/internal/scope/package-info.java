/**
 * Says which test answers for a block or a fault, and which faults a test means to make. It imports
 * the ledger and stack packages.
 */
@NullMarked
package dev.memwake.internal.scope;

import org.jspecify.annotations.NullMarked;
