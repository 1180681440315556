package dev.memwake.junit;

import java.util.function.Supplier;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Lives in a context's store, which closes it last of all. Jupiter 5.13 changed how it asks. */
@SuppressWarnings("deprecation") // Before 5.13 there is no other way to be closed.
interface Stored extends ExtensionContext.Store.CloseableResource, AutoCloseable {
  @Override
  void close();

  /** A store also answers with its ancestors' values, so the key is the context's own id. */
  static <T extends Stored> T in(ExtensionContext context, Class<T> type, Supplier<T> create) {
    return context
        .getStore(ExtensionContext.Namespace.create(type))
        .getOrComputeIfAbsent(context.getUniqueId(), id -> create.get(), type);
  }
}
