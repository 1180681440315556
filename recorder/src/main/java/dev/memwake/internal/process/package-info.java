/**
 * Measures the memory of the whole process, from Linux and from the JVM. It imports nothing else of
 * Memwake's.
 */
@NullMarked
package dev.memwake.internal.process;

import org.jspecify.annotations.NullMarked;
