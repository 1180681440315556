package dev.memwake.analyzer.model;

/**
 * What one line of a suppression file hid.
 *
 * @param rule the line, as {@code kind:pattern}
 * @param findings how many findings it hid, in whole or in part
 */
public record Suppressed(String file, int line, String rule, int findings, Amount amount) {}
