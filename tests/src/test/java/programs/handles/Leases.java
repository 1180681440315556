package programs.handles;

import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/**
 * The classes for zombies=. Only Lease, Cursor, Socket and those that start with Pool are named.
 */
final class Leases {
  private Leases() {}

  static class Lease implements AutoCloseable, Cloneable, Serializable, Supplier<String> {
    private boolean closed;

    Lease() {}

    Lease(int size) {
      this();
      if (size < 0) {
        throw new IllegalArgumentException(new StringBuilder("negative").toString());
      }
    }

    void write() {}

    @Override
    public String get() {
      write();
      return "text";
    }

    boolean isClosed() {
      return closed;
    }

    void finish() {
      close();
      write();
    }

    void closeQuietly() {
      close();
    }

    /** A thread of the same name closes it in the middle. */
    void serve() throws InterruptedException {
      Thread closer = new Thread(this::close, Thread.currentThread().getName());
      closer.start();
      closer.join();
      write();
    }

    void writeTo(Lease other) {
      other.write();
    }

    Lease copy() throws CloneNotSupportedException {
      return (Lease) clone();
    }

    void close(Duration patience) {
      closed = true;
    }

    @Override
    public void close() {
      List.of(1).forEach(each -> write());
      close(Duration.ZERO);
    }

    @Override
    public String toString() {
      return get();
    }
  }

  static class Renewable extends Lease {
    Renewable(boolean fail) {
      super(fail ? 1 : 2);
      if (fail) {
        throw new IllegalStateException();
      }
    }

    void renew() {}

    /** Another thread uses it after the superclass's close() has returned. */
    @Override
    public void close() {
      super.close();
      Thread flusher = new Thread(this::renew);
      flusher.start();
      try {
        flusher.join();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }

  static final class Grandchild extends Renewable {
    Grandchild() {
      super(false);
    }
  }

  static final class Stubborn extends Lease {
    @Override
    public void close() {
      throw new IllegalStateException();
    }
  }

  static class Resource implements AutoCloseable {
    void inherited() {}

    @Override
    public void close() {}
  }

  static final class Socket extends Resource {}

  interface Cursor extends AutoCloseable {
    default void skip() {}

    @Override
    void close();
  }

  interface Scrollable extends Cursor {}

  record Rows(int count) implements Scrollable {
    @Override
    public void close() {}
  }

  static final class PoolStream extends FilterInputStream {
    PoolStream() {
      super(new ByteArrayInputStream(new byte[1]));
    }
  }

  static final class PoolSink extends OutputStream {
    @Override
    public void write(int value) {}

    @Override
    public void flush() {}
  }

  static final class PoolSettings {}
}
