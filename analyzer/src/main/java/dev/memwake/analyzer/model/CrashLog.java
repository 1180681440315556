package dev.memwake.analyzer.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that is taken from a JVM's {@code hs_err} log, which also holds the process's environment.
 *
 * @param error a signal's name, or a kind of fatal error such as {@code Internal Error}
 * @param address the one that could not be accessed, if the system said
 * @param fill the recorder's byte of which the bad pointer is made, if it is made of one
 * @param nativeFrames those above the newest Java frame, as {@code symbol(library)}
 * @param javaFrames newest first, with lines where they could be found, and without those that the
 *     JIT inlined
 */
public record CrashLog(
    long pid,
    String error,
    @Nullable Long address,
    @Nullable Byte fill,
    @Nullable String thread,
    List<String> nativeFrames,
    List<String> javaFrames) {}
