package programs.handles;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import programs.handles.Leases.Lease;
import programs.handles.Leases.PoolSettings;
import programs.handles.Leases.PoolSink;
import programs.handles.Leases.PoolStream;
import programs.handles.Leases.Renewable;
import programs.handles.Leases.Resource;
import programs.handles.Leases.Rows;
import programs.handles.Leases.Socket;
import programs.handles.Leases.Stubborn;

public final class LeaseClean {
  public static void main(String[] args) throws Exception {
    expectFailure(() -> new Renewable(true));
    expectFailure(() -> new Lease(-1));
    new Renewable(false).close();
    new Lease().finish();
    new Lease().serve();
    new Lease().close(Duration.ZERO);

    Stubborn stubborn = new Stubborn();
    expectFailure(stubborn::close);
    stubborn.write();

    Lease lease = new Lease(1);
    Lease cloned = lease.copy();
    Lease deserialized = roundTrip(lease);
    lease.close();
    lease.close();
    lease.closeQuietly();
    cloned.write();
    deserialized.write();
    System.out.println(lease + " " + lease.isClosed() + " " + lease.equals(cloned));

    new Resource().inherited();
    new Socket().close();
    new Rows(1).close();
    new PoolStream().close();
    new PoolSettings();
    try (var sink = new PoolSink()) {
      var writer = new OutputStreamWriter(sink, StandardCharsets.UTF_8);
      sink.close();
      writer.close();
    }
    try (var out = new ObjectOutputStream(new PoolSink())) {
      out.close();
    }

    System.out.println(ObjectStreamClass.lookup(Lease.class).getSerialVersionUID());
    System.out.println(Arrays.toString(Lease.class.getDeclaredFields()));
    System.out.println(Lease.class.getDeclaredMethods().length);
    Collector.collect();
  }

  static Lease roundTrip(Lease lease) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(lease);
    }
    return (Lease)
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }

  private static void expectFailure(Runnable step) {
    try {
      step.run();
    } catch (IllegalArgumentException | IllegalStateException expected) {
      return;
    }
    throw new AssertionError("it did not fail");
  }
}
