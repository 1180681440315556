/**
 * Fails a JUnit Jupiter test that leaks or corrupts native memory: start at {@link
 * dev.memwake.junit.MemoryChecked}. It may import the library, the internal packages and the API of
 * Jupiter 5.10.
 */
@NullMarked
package dev.memwake.junit;

import org.jspecify.annotations.NullMarked;
