package programs.crashes;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.apache.lucene.store.AlreadyClosedException;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.MMapDirectory;

/** Closes an index file while a search still reads it. On JDK 17, Lucene 9 then unmaps it. */
public final class ClosedIndex {
  private static final int SIZE = 32 << 20;

  private ClosedIndex() {}

  public static void main(String[] args) throws Exception {
    Path folder = Files.createTempDirectory("index");
    Files.write(folder.resolve("terms"), new byte[SIZE]);
    try (MMapDirectory directory = new MMapDirectory(folder)) {
      for (int attempt = 0; attempt < 200; attempt++) {
        IndexInput terms = open(directory);
        IndexInput clone = terms.clone();
        CountDownLatch reading = new CountDownLatch(2);
        Thread searcher = new Thread(() -> search(clone, reading), "searcher");
        searcher.start();
        reading.await();
        refresh(terms);
        searcher.join();
      }
    }
  }

  static IndexInput open(MMapDirectory directory) throws IOException {
    return directory.openInput("terms", IOContext.DEFAULT);
  }

  static void refresh(IndexInput terms) throws Exception {
    Thread.sleep(2);
    terms.close();
  }

  static void search(IndexInput terms, CountDownLatch reading) {
    byte[] bytes = new byte[SIZE];
    try {
      while (true) {
        reading.countDown();
        terms.seek(0);
        terms.readBytes(bytes, 0, SIZE);
      }
    } catch (IOException | AlreadyClosedException noticedInTime) {
      // The next attempt may be less lucky.
    }
  }
}
