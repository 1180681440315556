/**
 * Decides which findings fail a build, by the user's suppressions and baseline. Of the analyzer it
 * imports only the model.
 */
@NullMarked
package dev.memwake.analyzer.policy;

import org.jspecify.annotations.NullMarked;
