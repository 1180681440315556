/** The life cycle of blocks, and their faults. It knows stacks, and neither memory nor JFR. */
@NullMarked
package dev.memwake.internal.ledger;

import org.jspecify.annotations.NullMarked;
