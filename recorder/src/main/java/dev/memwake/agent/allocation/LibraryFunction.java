package dev.memwake.agent.allocation;

import dev.memwake.agent.hooks.SourceContext;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A library's own malloc or free, as a public method that takes one {@code long}.
 *
 * @param loader weak, as is the receiver, since the quarantine must not keep a redeployed
 *     application
 * @param receiver null for a static method
 */
public record LibraryFunction(
    SourceContext context,
    WeakReference<@Nullable ClassLoader> loader,
    String type,
    String method,
    @Nullable Reference<Object> receiver)
    implements LongConsumer {

  public Object call(long argument) throws ReflectiveOperationException {
    Object target = receiver == null ? null : receiver.get();
    return Class.forName(type, false, loader.get())
        .getMethod(method, long.class)
        .invoke(target, argument);
  }

  /** Frees a block that leaves the quarantine. */
  @Override
  public void accept(long address) {
    try {
      call(address);
    } catch (ClassNotFoundException unloaded) {
      // The library has gone with its loader, and the block stays behind.
    } catch (ReflectiveOperationException | RuntimeException failure) {
      context.contain(failure);
    }
  }
}
