/**
 * Runs a user's command, such as a build, with the agent in the JVMs that it starts, and collects
 * their recordings. Of the analyzer it imports only the model.
 */
@NullMarked
package dev.memwake.analyzer.command;

import org.jspecify.annotations.NullMarked;
