/**
 * Decides whether a level is growing, and which sites are therefore a finding. Of the analyzer it
 * imports only the model.
 */
@NullMarked
package dev.memwake.analyzer.growth;

import org.jspecify.annotations.NullMarked;
