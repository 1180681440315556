/**
 * What the recorder and the analyzer must agree on: kinds, states, wording, the site rule and
 * suppressions. It imports nothing else of Memwake's.
 */
@NullMarked
package dev.memwake.format;

import org.jspecify.annotations.NullMarked;
