package dev.memwake.internal.search;

import dev.memwake.internal.heap.DirectBuffers;
import dev.memwake.internal.heap.UnsafeMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.Pipe;
import java.util.OptionalLong;
import java.util.function.LongConsumer;

/**
 * Reads native memory that may be unmapped at any moment. It has the kernel copy the bytes through
 * a pipe, which fails where a plain read would crash, and needs no {@code /proc}.
 */
public final class NativeReader implements AutoCloseable {
  /** No system has smaller pages, so a range within one is readable as a whole or not at all. */
  static final int PAGE = 4096;

  private static final int CHUNK = 16 * PAGE;

  private final Pipe pipe;
  private final long scratch;
  private final ByteBuffer received;

  /** An interrupt would close the pipe, so the flag is put aside meanwhile. */
  private final boolean interrupted;

  public NativeReader() throws IOException {
    this.pipe = Pipe.open();
    this.interrupted = Thread.interrupted();
    this.scratch = UnsafeMemory.allocate(CHUNK);
    this.received = DirectBuffers.view(scratch, CHUNK);
    if (scratch == 0) {
      close();
      throw new IOException("no native memory");
    }
    pipe.sink().configureBlocking(false);
  }

  /** Gives the 8-byte word at every fourth address of a range, and skips what is not mapped. */
  public void forEachWord(long from, long to, LongConsumer action) throws IOException {
    long at = (from + Integer.BYTES - 1) & -Integer.BYTES;
    while (to - at >= Long.BYTES) {
      int length = copy(at, (int) Math.min(CHUNK, to - at));
      int offset = 0;
      for (; offset + Long.BYTES <= length; offset += Integer.BYTES) {
        action.accept(UnsafeMemory.getLong(scratch + offset));
      }
      at = offset > 0 ? at + offset : (at & -PAGE) + PAGE;
    }
  }

  /** Empty if the address is not mapped. */
  public OptionalLong wordAt(long address) throws IOException {
    return copy(address, Long.BYTES) == Long.BYTES
        ? OptionalLong.of(UnsafeMemory.getLong(scratch))
        : OptionalLong.empty();
  }

  @Override
  public void close() throws IOException {
    if (scratch != 0) {
      // A copy of an address would look like a holder to a later search.
      UnsafeMemory.fill(scratch, CHUNK, (byte) 0);
      UnsafeMemory.free(scratch);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    try {
      pipe.sink().close();
    } finally {
      pipe.source().close();
    }
  }

  /** Returns how many bytes could be read. */
  private int copy(long address, int length) throws IOException {
    int inFirstPage = (int) Math.min(length, PAGE - (address & (PAGE - 1)));
    int sent;
    try {
      sent = pipe.sink().write(DirectBuffers.probe(address, length));
    } catch (ClosedChannelException e) {
      throw e;
    } catch (IOException unmapped) {
      return inFirstPage < length ? copy(address, inFirstPage) : 0;
    }
    received.clear().limit(sent);
    while (received.hasRemaining()) {
      if (pipe.source().read(received) < 0) {
        throw new ClosedChannelException();
      }
    }
    return sent;
  }
}
