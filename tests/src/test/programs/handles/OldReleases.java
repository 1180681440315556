package handles;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import com.github.luben.zstd.ZstdDirectBufferDecompressingStream;
import dev.memwake.MemoryError;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import org.lmdbjava.Cursor;
import org.lmdbjava.Dbi;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.Env;
import org.lmdbjava.Txn;

/** What newer releases guard against or do for you. Run with onError=throw, or it crashes. */
public final class OldReleases {
  public static void main(String[] args) throws Exception {
    new LmdbUsage().clean();
    outliveEnvironment();
    closeTensorTwice();
    leaveStatementToConnection();
    dropStream();
    new ZstdDirectBufferDecompressingStream(ByteBuffer.allocateDirect(8)).close();
  }

  private static void outliveEnvironment() throws Exception {
    Env<ByteBuffer> env =
        Env.create().setMapSize(1 << 20).open(Files.createTempDirectory("lmdb").toFile());
    Dbi<ByteBuffer> table = env.openDbi("table", DbiFlags.MDB_CREATE);
    Txn<ByteBuffer> reading = env.txnRead();
    Cursor<ByteBuffer> cursor = table.openCursor(reading);
    env.close();
    refused(() -> advance(cursor));
    cursor.close();
    refused(reading::close);
  }

  private static void advance(Cursor<ByteBuffer> cursor) {
    cursor.next();
  }

  private static void closeTensorTwice() throws Exception {
    OrtEnvironment environment = OrtEnvironment.getEnvironment();
    environment.setTelemetry(false);
    try (OnnxTensor tensor = OnnxTensor.createTensor(environment, new float[10])) {
      tensor.close();
    } catch (MemoryError refusal) {
      System.out.println("refused");
    }
  }

  private static void leaveStatementToConnection() throws Exception {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:")) {
      connection.prepareStatement("select 1").close();
      connection.prepareStatement("select 2");
    }
  }

  private static void dropStream() {
    new ZstdDirectBufferDecompressingStream(ByteBuffer.allocateDirect(8)).hasRemaining();
  }

  private static void refused(Runnable misuse) {
    try {
      misuse.run();
      throw new AssertionError("not refused");
    } catch (MemoryError refusal) {
      System.out.println("refused");
    }
  }
}
