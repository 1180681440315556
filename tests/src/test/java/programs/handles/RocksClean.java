package programs.handles;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.rocksdb.AbstractComparator;
import org.rocksdb.AbstractEventListener;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ComparatorOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushJobInfo;
import org.rocksdb.FlushOptions;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.TransactionDB;
import org.rocksdb.TransactionDBOptions;
import org.rocksdb.WriteBatchWithIndex;
import org.rocksdb.WriteOptions;

public final class RocksClean {
  private static final byte[] KEY = {1};

  static final class Bytewise extends AbstractComparator {
    Bytewise(ComparatorOptions options) {
      super(options);
    }

    @Override
    public String name() {
      return "bytewise";
    }

    @Override
    public int compare(ByteBuffer a, ByteBuffer b) {
      return a.compareTo(b);
    }
  }

  static final class FlushListener extends AbstractEventListener {
    @Override
    public void onFlushCompleted(RocksDB lent, FlushJobInfo job) {
      System.out.println("flushed " + lent.getLatestSequenceNumber());
    }
  }

  public static void main(String[] args) throws Exception {
    RocksDB.loadLibrary();
    useCallbacksAndLentObjects();
    leaveColumnFamiliesToTheirDatabase();
    useTransactions();
    RocksDB.open("defaults").close();
    Collector.collect();
  }

  static void useCallbacksAndLentObjects() throws Exception {
    try (var comparing = new ComparatorOptions();
        var comparator = new Bytewise(comparing);
        var listener = new FlushListener();
        var cache = new LRUCache(1 << 20);
        var filter = new BloomFilter();
        var options = new Options().setCreateIfMissing(true).setComparator(comparator);
        var flushing = new FlushOptions();
        var bound = new Slice("z");
        var reading = new ReadOptions().setIterateUpperBound(bound)) {
      options.setListeners(List.of(listener));
      options.setTableFormatConfig(
          new BlockBasedTableConfig().setBlockCache(cache).setFilterPolicy(filter));
      try (RocksDB db = RocksDB.open(options, "plain")) {
        db.put(KEY, KEY);
        db.flush(flushing);
        db.getEnv().getBackgroundThreads(org.rocksdb.Priority.LOW);
        db.getDefaultColumnFamily().getName();
        db.getPerfContext().getBlockReadCount();
        reading.iterateUpperBound().size();
        reading.setSnapshot(db.getSnapshot());
        Collector.collect();
        db.get(reading, KEY);
        db.releaseSnapshot(reading.snapshot());
        handIteratorToBatch(db);
      }
    }
  }

  static void handIteratorToBatch(RocksDB db) throws RocksDBException {
    try (var batch = new WriteBatchWithIndex(true)) {
      batch.put(KEY, KEY);
      try (RocksIterator merged = batch.newIteratorWithBase(db.newIterator());
          var entries = batch.newIterator()) {
        merged.seekToFirst();
        entries.seekToFirst();
        entries.entry().getKey().size();
        entries.entry().getKey().size();
      }
    }
  }

  static void leaveColumnFamiliesToTheirDatabase() throws RocksDBException {
    List<ColumnFamilyHandle> families = new ArrayList<>();
    var wanted = List.of(new ColumnFamilyDescriptor(RocksDB.DEFAULT_COLUMN_FAMILY));
    RocksDB db;
    try (var options = new DBOptions().setCreateIfMissing(true)) {
      db = RocksDB.open(options, "families", wanted, families);
    }
    var added = new ColumnFamilyDescriptor(KEY);
    db.createColumnFamily(added).getDescriptor().getOptions().close();
    db.newIterators(families).forEach(RocksIterator::close);
    db.closeE();
    families.forEach(ColumnFamilyHandle::close);
    wanted.get(0).getOptions().close();
    added.getOptions().close();
    db.close();
    System.out.println("owns " + db.isOwningHandle());
  }

  static void useTransactions() throws RocksDBException {
    try (var options = new Options().setCreateIfMissing(true);
        var transacting = new TransactionDBOptions();
        var writing = new WriteOptions();
        var db = TransactionDB.open(options, transacting, "transactions");
        var transaction = db.beginTransaction(writing)) {
      transaction.setSnapshot();
      transaction.getSnapshot().getSequenceNumber();
      transaction.put(KEY, KEY);
      transaction.getWriteBatch().count();
      transaction.getWriteOptions().sync();
      transaction.getCommitTimeWriteBatch().count();
      transaction.commit();
    }
  }
}
