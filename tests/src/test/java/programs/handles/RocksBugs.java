package programs.handles;

import java.util.ArrayList;
import org.rocksdb.ConfigOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;
import org.rocksdb.OptionsUtil;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Snapshot;
import org.rocksdb.Transaction;
import org.rocksdb.TransactionDB;
import org.rocksdb.TransactionDBOptions;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** Run with onError=throw, which stops each bad call before it reaches native code. */
public final class RocksBugs {
  interface Misuse {
    void run() throws RocksDBException;
  }

  public static void main(String[] args) throws Exception {
    RocksDB.loadLibrary();
    try (Options options = new Options().setCreateIfMissing(true)) {
      RocksDB db = open(options);
      for (int i = 0; i < 3; i++) {
        leakIterator(db);
      }
      leakBatch();
      leakSlice();
      leakLoadedOptions();
      closeTransactionLate(options);

      RocksIterator closed = scan(db);
      closed.close();
      expectRefusal(() -> seek(closed));

      ReadOptions reading = readOptions();
      reading.close();
      expectRefusal(() -> read(db, reading));

      Snapshot released = snapshot(db);
      db.releaseSnapshot(released);
      expectRefusal(() -> releaseAgain(db, released));
      closeSnapshotInsteadOfReleasingIt(db);

      try (RocksIterator orphan = scanPastTheEnd(db)) {
        db.close();
        expectRefusal(() -> seek(orphan));
      }
    }
  }

  static RocksDB open(Options options) throws RocksDBException {
    return RocksDB.open(options, "db");
  }

  static void leakIterator(RocksDB db) {
    db.newIterator().seekToFirst();
  }

  static void leakBatch() {
    new WriteBatch().count();
  }

  static void leakSlice() {
    new Slice("key").size();
  }

  static void leakLoadedOptions() throws RocksDBException {
    try (var config = new ConfigOptions();
        var loaded = new DBOptions()) {
      OptionsUtil.loadLatestOptions(config, "db", loaded, new ArrayList<>());
    }
  }

  static void closeTransactionLate(Options options) throws RocksDBException {
    try (var transacting = new TransactionDBOptions();
        var writing = new WriteOptions()) {
      TransactionDB db = TransactionDB.open(options, transacting, "transactions");
      Transaction transaction = db.beginTransaction(writing);
      db.close();
      expectRefusal(() -> finish(transaction));
    }
  }

  static void finish(Transaction transaction) {
    transaction.close();
  }

  static void closeSnapshotInsteadOfReleasingIt(RocksDB db) {
    db.getSnapshot().close();
  }

  static RocksIterator scan(RocksDB db) {
    return db.newIterator();
  }

  static RocksIterator scanPastTheEnd(RocksDB db) {
    return db.newIterator();
  }

  static void seek(RocksIterator iterator) {
    iterator.seekToFirst();
  }

  static ReadOptions readOptions() {
    return new ReadOptions();
  }

  static void read(RocksDB db, ReadOptions options) throws RocksDBException {
    db.get(options, new byte[1]);
  }

  static Snapshot snapshot(RocksDB db) {
    return db.getSnapshot();
  }

  static void releaseAgain(RocksDB db, Snapshot snapshot) {
    db.releaseSnapshot(snapshot);
  }

  private static void expectRefusal(Misuse misuse) throws RocksDBException {
    try {
      misuse.run();
    } catch (dev.memwake.MemoryError refusal) {
      System.out.println(refusal.getMessage().lines().findFirst().orElseThrow());
    }
  }
}
