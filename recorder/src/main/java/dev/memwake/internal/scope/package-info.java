/** Says which test answers for a block or a fault. It imports the ledger and stack packages. */
@NullMarked
package dev.memwake.internal.scope;

import org.jspecify.annotations.NullMarked;
