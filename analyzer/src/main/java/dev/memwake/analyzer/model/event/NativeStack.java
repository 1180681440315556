package dev.memwake.analyzer.model.event;

import java.util.List;

/**
 * The stack of a malloc, newest first.
 *
 * @param id counts the distinct stacks from 0
 * @param nativeFrames those above the first Java frame, as {@code function(library)}
 * @param javaFrames the Java frames alone
 */
public record NativeStack(int id, List<String> nativeFrames, List<String> javaFrames) {}
