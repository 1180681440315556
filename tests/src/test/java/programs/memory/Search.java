package programs.memory;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.store.MMapDirectory;

/** Indexes and searches with Lucene's memory-mapped directory. */
public final class Search {
  public static void main(String[] args) throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    try (MMapDirectory index =
        new MMapDirectory(Files.createTempDirectory(Path.of("."), "index"))) {
      var config =
          new IndexWriterConfig(new StandardAnalyzer())
              .setMaxBufferedDocs(200)
              .setMergeScheduler(new SerialMergeScheduler());
      try (IndexWriter writer = new IndexWriter(index, config)) {
        for (int i = 0; i < 3000; i++) {
          String text =
              random.ints(20, 0, 500).mapToObj(n -> "w" + n).collect(Collectors.joining(" "));
          Document document = new Document();
          document.add(new TextField("text", text, Field.Store.YES));
          writer.addDocument(document);
        }
      }
      try (DirectoryReader reader = DirectoryReader.open(index)) {
        IndexSearcher searcher = new IndexSearcher(reader);
        for (int word = 0; word < 20; word++) {
          var query = new TermQuery(new Term("text", "w" + word));
          for (ScoreDoc hit : searcher.search(query, 3).scoreDocs) {
            System.out.println(
                hit.score + " " + reader.storedFields().document(hit.doc).get("text"));
          }
        }
      }
    }
  }
}
