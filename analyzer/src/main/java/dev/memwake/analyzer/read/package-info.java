/**
 * Finds the chunks in the user's files and turns them into events. It is the only package that
 * imports JMC's parser, and of the analyzer it imports only the model.
 */
@NullMarked
package dev.memwake.analyzer.read;

import org.jspecify.annotations.NullMarked;
