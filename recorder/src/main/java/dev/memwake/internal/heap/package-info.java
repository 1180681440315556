/** Native memory with guards and poison. It imports the ledger and stack packages. */
@NullMarked
package dev.memwake.internal.heap;

import org.jspecify.annotations.NullMarked;
