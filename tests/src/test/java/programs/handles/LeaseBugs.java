package programs.handles;

import java.util.function.Supplier;
import programs.handles.Leases.Cursor;
import programs.handles.Leases.Grandchild;
import programs.handles.Leases.Lease;
import programs.handles.Leases.PoolStream;
import programs.handles.Leases.Resource;
import programs.handles.Leases.Rows;
import programs.handles.Leases.Socket;

public final class LeaseBugs {
  public static void main(String[] args) throws Exception {
    // First, so that it is loaded before its ancestors.
    Grandchild grandchild = makeGrandchild();
    grandchild.close();
    renew(grandchild);

    leakLease();
    leakLease();
    leakStream();

    Lease lease = makeLease();
    lease.close();
    getThroughBridge(lease);

    // Loaded before anything says that it matters.
    new Resource().inherited();
    Socket socket = makeSocket();
    socket.close();
    callInherited(socket);

    Cursor rows = makeRows();
    rows.close();
    callDefault(rows);

    callThroughAnotherInstance();
  }

  static void callThroughAnotherInstance() {
    Lease closed = new Lease();
    closed.close();
    try (Lease open = new Lease()) {
      open.writeTo(closed);
    }
  }

  static Grandchild makeGrandchild() {
    return new Grandchild();
  }

  static void renew(Grandchild lease) {
    lease.renew();
  }

  static void leakLease() {
    new Lease(1).write();
  }

  static void leakStream() throws Exception {
    new PoolStream().read();
  }

  static Lease makeLease() throws Exception {
    return Lease.class.getDeclaredConstructor().newInstance();
  }

  static void getThroughBridge(Supplier<String> lease) {
    lease.get();
  }

  static Socket makeSocket() {
    return new Socket();
  }

  static void callInherited(Socket socket) {
    socket.inherited();
  }

  static Cursor makeRows() {
    return new Rows(1);
  }

  static void callDefault(Cursor cursor) {
    cursor.skip();
  }
}
