package dev.memwake.agent.source;

import dev.memwake.agent.track.Channel;
import java.lang.ref.WeakReference;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A library's own malloc or free, as a public method that takes one {@code long}.
 *
 * @param loader weak, since hooks last for ever and must not keep a redeployed application
 * @param receiver null for a static method
 */
record LibraryFunction(
    Channel channel,
    WeakReference<@Nullable ClassLoader> loader,
    String type,
    String method,
    @Nullable Object receiver)
    implements LongConsumer {

  Object call(long argument) throws ReflectiveOperationException {
    return Class.forName(type, false, loader.get())
        .getMethod(method, long.class)
        .invoke(receiver, argument);
  }

  /** Frees a block that leaves the quarantine. */
  @Override
  public void accept(long address) {
    try {
      call(address);
    } catch (ClassNotFoundException unloaded) {
      // The library has gone with its loader, and the block stays behind.
    } catch (ReflectiveOperationException | RuntimeException failure) {
      channel.contain(failure);
    }
  }
}
