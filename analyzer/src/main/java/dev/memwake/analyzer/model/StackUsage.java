package dev.memwake.analyzer.model;

/**
 * What one stack allocated, as a flame graph needs it.
 *
 * @param live at the end of the recording, in any state
 * @param leaked in a {@code leak} finding, even if a cleaner released it since
 * @param atPeak live when its run was at its {@link Peak}
 * @param allocated in the recording, freed or not, and never less than the others
 */
public record StackUsage(
    String site,
    String source,
    Stack stack,
    boolean estimated,
    Amount live,
    Amount leaked,
    Amount atPeak,
    Amount allocated) {}
