/**
 * The command line, which wires reading, replay and reports together. It may import every other
 * package of the analyzer, and none imports it.
 */
@NullMarked
package dev.memwake.analyzer.cli;

import org.jspecify.annotations.NullMarked;
