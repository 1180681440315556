package dev.memwake.agent.source.malloc;

import dev.memwake.internal.stack.Stack;
import org.jspecify.annotations.Nullable;

/**
 * The stack of a block that lasts.
 *
 * @param callingClass that of the newest Java frame, or null on a thread of C's own or in the JVM
 * @param inJdk whether the JDK's own C code mallocs here
 */
record MallocStack(Stack stack, @Nullable String callingClass, boolean inJdk) {}
