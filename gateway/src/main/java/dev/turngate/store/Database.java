package dev.turngate.store;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** One connection with its prepared statements, for one thread at a time. */
final class Database implements AutoCloseable {
  interface Row<T> {
    T read(ResultSet row) throws SQLException;
  }

  interface Visitor {
    void accept(ResultSet row) throws SQLException;
  }

  interface Work<T> {
    T run() throws SQLException;
  }

  private final Connection connection;
  private final Map<String, PreparedStatement> statements = new HashMap<>();

  Database(Path file, boolean readOnly) throws SQLException {
    var config = new SQLiteConfig();
    config.setReadOnly(readOnly);
    config.setBusyTimeout(10_000);
    config.setGetGeneratedKeys(false);
    connection = config.createConnection("jdbc:sqlite:" + file.toUri());
  }

  /** Runs statements that take no parameters. */
  void script(String sql) throws SQLException {
    try (var statement = connection.createStatement()) {
      statement.executeUpdate(sql);
    }
  }

  /** Does all of the work or none, and reads one state of the store throughout. */
  <T> T transaction(Work<T> work) throws SQLException {
    script("BEGIN");
    try {
      T result = work.run();
      script("COMMIT");
      return result;
    } catch (SQLException | RuntimeException | OutOfMemoryError e) {
      abandon(e);
      throw e;
    }
  }

  private void abandon(Throwable cause) {
    try {
      // The driver closes a statement that fails, so none of them can be trusted now.
      for (PreparedStatement statement : statements.values()) {
        statement.close();
      }
      script("ROLLBACK");
    } catch (SQLException e) {
      cause.addSuppressed(e); // After a full disk, SQLite has rolled back by itself.
    } finally {
      statements.clear();
    }
  }

  void update(String sql, @Nullable Object... parameters) throws SQLException {
    prepare(sql, parameters).executeUpdate();
  }

  void forEach(String sql, Visitor visitor, @Nullable Object... parameters) throws SQLException {
    try (ResultSet rows = prepare(sql, parameters).executeQuery()) {
      while (rows.next()) {
        visitor.accept(rows);
      }
    }
  }

  /** Visits rows for as long as the visitor returns true. Returns whether it stopped early. */
  boolean scan(String sql, Row<Boolean> visitor, @Nullable Object... parameters)
      throws SQLException {
    try (ResultSet rows = prepare(sql, parameters).executeQuery()) {
      while (rows.next()) {
        if (!visitor.read(rows)) {
          return true;
        }
      }
      return false;
    }
  }

  <T> List<T> list(String sql, Row<T> row, @Nullable Object... parameters) throws SQLException {
    var results = new ArrayList<T>();
    forEach(sql, each -> results.add(row.read(each)), parameters);
    return results;
  }

  <T> @Nullable T first(String sql, Row<T> row, @Nullable Object... parameters)
      throws SQLException {
    try (ResultSet rows = prepare(sql, parameters).executeQuery()) {
      return rows.next() ? row.read(rows) : null;
    }
  }

  /** For a query that yields one integer, if it yields a row. */
  @Nullable Long number(String sql, @Nullable Object... parameters) throws SQLException {
    return first(sql, row -> row.getLong(1), parameters);
  }

  private PreparedStatement prepare(String sql, @Nullable Object... parameters)
      throws SQLException {
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      statement = connection.prepareStatement(sql);
      statements.put(sql, statement);
    }
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return statement;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
