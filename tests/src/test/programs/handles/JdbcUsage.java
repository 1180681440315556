package handles;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;

/** The same habits, whichever driver the URL names. */
final class JdbcUsage implements Usage {
  private final String url;
  private final Connection lifelong;
  private final Map<String, PreparedStatement> statements = new HashMap<>();

  JdbcUsage(String url) throws SQLException {
    this.url = url;
    this.lifelong = DriverManager.getConnection(url);
  }

  @Override
  public void buggy() throws SQLException {
    for (int i = 0; i < 20; i++) {
      dropStatement();
    }
    query(dropConnection());
  }

  private void dropStatement() throws SQLException {
    lifelong.prepareStatement("select 1").executeQuery().close();
  }

  private Connection dropConnection() throws SQLException {
    return DriverManager.getConnection(url);
  }

  private static void query(Connection connection) throws SQLException {
    for (int i = 0; i < 3; i++) {
      connection.prepareStatement("select 1").executeQuery().next();
      connection.createStatement().executeQuery("select 2").next();
    }
  }

  @Override
  public void clean() throws Exception {
    try (Connection closesItsStatements = DriverManager.getConnection(url)) {
      query(closesItsStatements);
      Usage.collect();
    }
    try (Statement statement = lifelong.createStatement()) {
      statement.execute("create table seen (id integer)");
      statement.executeUpdate("insert into seen values (1)");
      statement.executeQuery("select * from seen").next();
    }
    for (int i = 0; i < 12; i++) {
      cached("select " + i % 4).executeQuery().close();
    }
    for (int i = 0; i < 3; i++) {
      askAboutTables();
      closeOnCompletion();
      prepareNonsense();
    }
  }

  private PreparedStatement cached(String sql) throws SQLException {
    if (!statements.containsKey(sql)) {
      statements.put(sql, lifelong.prepareStatement(sql));
    }
    return statements.get(sql);
  }

  private void askAboutTables() throws SQLException {
    lifelong.getMetaData().getTables(null, null, "%", null).close();
    lifelong.getMetaData().getColumns(null, null, "seen", "%").close();
    lifelong.getMetaData().getPrimaryKeys(null, null, "seen").close();
    lifelong.getMetaData().getTableTypes().close();
  }

  private void closeOnCompletion() throws SQLException {
    Statement statement = lifelong.createStatement();
    statement.closeOnCompletion();
    try (ResultSet rows = statement.executeQuery("select 1")) {
      rows.next();
    }
  }

  private void prepareNonsense() {
    try (PreparedStatement never = lifelong.prepareStatement("nonsense")) {
      throw new AssertionError(never);
    } catch (SQLException expected) {
      // The program never gets a statement to close.
    }
  }
}
