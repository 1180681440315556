package programs.handles;

import org.rocksdb.RocksDB;
import org.rocksdb.Slice;

public final class RocksCrash {
  public static void main(String[] args) {
    RocksDB.loadLibrary();
    Slice key = makeKey();
    key.close();
    measure(key);
  }

  static Slice makeKey() {
    return new Slice("key");
  }

  /** A closed slice's handle is null, so unlike a stale iterator it is sure to crash. */
  static void measure(Slice key) {
    System.out.println(key.size());
  }
}
