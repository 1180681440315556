package dev.memwake.agent.source.netty;

import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** Finds the way into a buffer of any copy of Netty. */
final class Buffers extends ClassValue<BufferClass> {
  private final MethodHandles.Lookup lookup;

  Buffers(MethodHandles.Lookup lookup) {
    this.lookup = lookup;
  }

  BufferClass classOf(Object buffer) {
    return get(buffer.getClass());
  }

  /** The buffer that keeps this one's count: itself, or one behind wrappers and plain slices. */
  @Nullable Object counterOf(@Nullable Object buffer) throws Throwable {
    Object counter = buffer;
    while (counter != null) {
      BufferClass type = classOf(counter);
      if (type.keepsCount()) {
        break;
      }
      counter = type.behind(counter);
    }
    return counter;
  }

  /** The tag of the buffer that keeps this one's count, if that is tracked. */
  @Nullable Tag tagBehind(@Nullable Object buffer) throws Throwable {
    Object counter = counterOf(buffer);
    return counter == null ? null : classOf(counter).tagOf(counter);
  }

  @Override
  protected BufferClass computeValue(Class<?> type) {
    try {
      return new BufferClass(type, lookup);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this version is not one that Memwake knows (" + e + ")", e);
    }
  }
}
