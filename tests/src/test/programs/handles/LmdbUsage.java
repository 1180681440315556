package handles;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import org.lmdbjava.Cursor;
import org.lmdbjava.Dbi;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.Env;
import org.lmdbjava.Txn;

final class LmdbUsage implements Usage {
  @Override
  public void buggy() throws IOException {
    Env<ByteBuffer> env = openEnvironment();
    Dbi<ByteBuffer> table = env.openDbi("table", DbiFlags.MDB_CREATE);
    try (Txn<ByteBuffer> reading = env.txnRead()) {
      dropCursor(table, reading);
    }
    dropTransaction(env);
  }

  private static Env<ByteBuffer> openEnvironment() throws IOException {
    return Env.create()
        .setMapSize(1 << 20)
        .setMaxDbs(1)
        .open(Files.createTempDirectory("lmdb").toFile());
  }

  private static void dropCursor(Dbi<ByteBuffer> table, Txn<ByteBuffer> reading) {
    table.iterate(reading).iterator().hasNext();
  }

  private static void dropTransaction(Env<ByteBuffer> env) {
    env.txnRead().getId();
  }

  /** A cursor of a read transaction may move to another, and be closed after both. */
  private static void renewACursor(Env<ByteBuffer> env, Dbi<ByteBuffer> table) {
    Cursor<ByteBuffer> cursor;
    try (Txn<ByteBuffer> first = env.txnRead()) {
      cursor = table.openCursor(first);
    }
    try (Txn<ByteBuffer> second = env.txnRead()) {
      cursor.renew(second);
      cursor.first();
    }
    cursor.close();
    cursor.close();
  }

  @Override
  public void clean() throws Exception {
    try (Env<ByteBuffer> env = openEnvironment()) {
      Dbi<ByteBuffer> table = env.openDbi("table", DbiFlags.MDB_CREATE);
      ByteBuffer key = ByteBuffer.allocateDirect(4);
      Txn<ByteBuffer> writing = env.txnWrite();
      table.openCursor(writing).put(key, key);
      table.openCursor(env.txn(writing)).first();
      Usage.collect();
      writing.commit();
      table.put(key, key);
      try (Txn<ByteBuffer> reading = env.txnRead();
          var rows = table.iterate(reading)) {
        rows.forEach(row -> row.key().remaining());
      }
      renewACursor(env, table);
    }
  }
}
