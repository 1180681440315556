package handles;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdDictCompress;
import com.github.luben.zstd.ZstdDirectBufferDecompressingStream;
import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

final class ZstdUsage implements Usage {
  private static final byte[] TEXT = "message ".repeat(100).getBytes();
  private static final Deque<ZstdCompressCtx> CONTEXTS = new ArrayDeque<>();
  private static final ZstdDictCompress DICTIONARY = new ZstdDictCompress(TEXT, 3);

  @Override
  public void buggy() throws IOException {
    for (int i = 0; i < 3; i++) {
      unpack();
    }
    dropContext();
    dropDictionary();
    dropBufferStream();
    InputStream closed = openStream();
    closed.close();
    readAfterClose(closed);
  }

  private static void unpack() throws IOException {
    new ZstdInputStream(new ByteArrayInputStream(Zstd.compress(TEXT))).readAllBytes();
  }

  private static void dropContext() {
    new ZstdDecompressCtx().decompress(Zstd.compress(TEXT), TEXT.length);
  }

  private static void dropDictionary() {
    Zstd.compress(TEXT, new ZstdDictCompress(TEXT, 1));
  }

  private static void dropBufferStream() {
    new ZstdDirectBufferDecompressingStream(ByteBuffer.allocateDirect(8)).hasRemaining();
  }

  private static InputStream openStream() throws IOException {
    return new ZstdInputStream(new ByteArrayInputStream(Zstd.compress(TEXT)));
  }

  private static void readAfterClose(InputStream in) {
    try {
      in.read();
    } catch (IOException swallowed) {
      System.out.println(swallowed);
    }
  }

  @Override
  public void clean() throws IOException {
    var packed = new ByteArrayOutputStream();
    try (OutputStream zstd = new ZstdOutputStream(packed);
        OutputStream buffered = new BufferedOutputStream(zstd)) {
      buffered.write(TEXT);
    }
    try (InputStream in = new ZstdInputStream(new ByteArrayInputStream(packed.toByteArray()))) {
      in.readAllBytes();
    }
    new ZstdOutputStreamNoFinalizer(packed).closeWithoutClosingParentStream();
    new ZstdDirectBufferDecompressingStream(ByteBuffer.allocateDirect(8)).close();
    new ZstdDictCompress(TEXT, 1).close();
    Zstd.decompress(Zstd.compress(TEXT), TEXT.length);
    Zstd.compress(TEXT, DICTIONARY);
    for (int i = 0; i < 3; i++) {
      CONTEXTS.add(new ZstdCompressCtx());
    }
    for (int i = 0; i < 4; i++) {
      ZstdCompressCtx context = CONTEXTS.pop();
      context.compress(TEXT);
      CONTEXTS.push(context);
    }
  }
}
