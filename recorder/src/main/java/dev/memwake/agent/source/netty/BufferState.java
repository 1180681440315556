package dev.memwake.agent.source.netty;

import dev.memwake.internal.ledger.Trace;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one buffer that keeps a count. Only that buffer holds it, so it may refer to the
 * buffer's memory. A correct program publishes its buffers safely, and their states with them.
 */
final class BufferState {
  /** The state of the buffer that a retained slice or duplicate shares its memory with. */
  private final @Nullable BufferState whole;

  private BufferEntry entry;

  /** The newest release, which is the last once the count is zero. */
  @Nullable Trace release;

  /** Taken just before the last release, since Netty gives no view after it. */
  @Nullable ByteBuffer memory;

  /** The thread whose release brought the count to zero. */
  volatile @Nullable Thread endedBy;

  volatile boolean overReleased;

  BufferState(BufferEntry entry) {
    this.whole = null;
    this.entry = entry;
  }

  BufferState(BufferState whole) {
    this.whole = whole;
    this.entry = whole.entry;
  }

  boolean isSlice() {
    return whole != null;
  }

  /** The block that a fault on this buffer is charged to. */
  BufferEntry entry() {
    return whole == null ? entry : whole.entry;
  }

  void resize(BufferEntry resized) {
    entry = resized;
  }

  @Nullable Trace released() {
    return endedBy == null ? null : release;
  }
}
