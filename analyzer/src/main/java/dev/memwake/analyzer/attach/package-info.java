/**
 * Records a JVM that is running: checks that it is safe to attach, loads the agent and fetches the
 * recording. It also draws the live view.
 */
@NullMarked
package dev.memwake.analyzer.attach;

import org.jspecify.annotations.NullMarked;
