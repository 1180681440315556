package handles;

/** Codecs and databases, in one JVM. */
public final class Storage {
  private static Usage sqlite;
  private static Usage duckDb;

  public static void main(String[] args) throws Exception {
    sqlite = new JdbcUsage("jdbc:sqlite::memory:");
    duckDb = new JdbcUsage("jdbc:duckdb:");
    Usage.run(
        args[0],
        new ZstdUsage(),
        new BrotliUsage(),
        sqlite,
        duckDb,
        new AppenderUsage(),
        new LmdbUsage());
  }
}
