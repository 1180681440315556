/**
 * The tracking allocator for code that uses the foreign function and memory API. It needs JDK 22,
 * so nothing else imports it.
 */
@NullMarked
package dev.memwake.ffm;

import org.jspecify.annotations.NullMarked;
