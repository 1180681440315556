/**
 * What an analysis found, as immutable values that every report format reads. This package imports
 * nothing else of the analyzer's.
 */
@NullMarked
package dev.memwake.analyzer.model;

import org.jspecify.annotations.NullMarked;
