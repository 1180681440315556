/**
 * Writes an analysis, with one class for each format. It knows nothing of JFR, and of the analyzer
 * it imports only the model.
 */
@NullMarked
package dev.memwake.analyzer.report;

import org.jspecify.annotations.NullMarked;
