package handles;

import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.duckdb.DuckDBConnection;

/** DuckDB's bulk loading. */
final class AppenderUsage implements Usage {
  private static DuckDBConnection lifelong;

  @Override
  public void buggy() throws SQLException {
    lifelong = open();
    for (int i = 0; i < 20; i++) {
      dropAppender(lifelong);
    }
  }

  @Override
  public void clean() throws SQLException {
    try (DuckDBConnection closesItsAppenders = open()) {
      dropAppender(closesItsAppenders);
    }
  }

  private static DuckDBConnection open() throws SQLException {
    var connection = (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:");
    try (Statement statement = connection.createStatement()) {
      statement.execute("create table seen (id integer)");
    }
    return connection;
  }

  private static void dropAppender(DuckDBConnection connection) throws SQLException {
    connection.createAppender("main", "seen").beginRow().append(1).endRow();
  }
}
