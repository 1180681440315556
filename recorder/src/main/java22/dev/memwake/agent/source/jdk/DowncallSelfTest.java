package dev.memwake.agent.source.jdk;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.memwake.agent.hooks.SelfTestCase;
import dev.memwake.agent.hooks.Task;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/** Calls {@code malloc} and {@code free} through handles that are linked as a program's are. */
@NullMarked
@SuppressWarnings("restricted")
final class DowncallSelfTest implements SelfTestCase.Allocation {
  @Override
  public @Nullable Task run() throws Throwable {
    // Linking would print a warning that the program has not caused.
    if (!getClass().getModule().isNativeAccessEnabled()) {
      return null;
    }
    Linker linker = Linker.nativeLinker();
    MethodHandle malloc =
        linker.downcallHandle(
            LibcFunction.MALLOC.symbol(), FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
    MethodHandle free =
        linker.downcallHandle(LibcFunction.FREE.symbol(), FunctionDescriptor.ofVoid(JAVA_LONG));
    long address = (long) malloc.invokeExact(1L);
    return () -> free.invoke(address);
  }
}
