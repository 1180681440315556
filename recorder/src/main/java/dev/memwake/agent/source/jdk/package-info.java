/**
 * The sources in the JDK itself, which a self-test proves on the JDK at hand. It may import the
 * hooks, allocation, weaving and internal packages.
 */
@NullMarked
package dev.memwake.agent.source.jdk;

import org.jspecify.annotations.NullMarked;
