package handles;

import org.forstdb.Options;
import org.forstdb.RocksDB;
import org.forstdb.RocksDBException;
import org.forstdb.RocksIterator;
import org.forstdb.WriteBatch;

/** RocksDB under another package name. */
final class ForStUsage implements Usage {
  ForStUsage() {
    RocksDB.loadLibrary();
  }

  @Override
  public void buggy() throws RocksDBException {
    dropBatch();
    try (Options options = new Options().setCreateIfMissing(true)) {
      RocksDB db = RocksDB.open(options, "forst");
      describe(db);
      db.close();
    }
  }

  private static void dropBatch() {
    new WriteBatch().count();
  }

  private static void describe(RocksDB db) throws RocksDBException {
    db.getDefaultColumnFamily().getDescriptor();
  }

  @Override
  public void clean() throws RocksDBException {
    try (Options options = new Options().setCreateIfMissing(true);
        RocksDB db = RocksDB.open(options, "forst");
        RocksIterator rows = db.newIterator()) {
      rows.seekToFirst();
      db.getDefaultColumnFamily().getDescriptor().getOptions().close();
      db.releaseSnapshot(db.getSnapshot());
    }
  }
}
