package dev.turngate.store;

import dev.turngate.otlp.Text;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A connection with its prepared statements, for one thread at a time. A parameter is {@code ?}, or
 * {@code ?1} where it is used twice.
 */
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

  private static final Pattern PARAMETER = Pattern.compile("\\?(\\d*)");

  /** {@code order} says which parameter goes in each place. */
  private record Prepared(PreparedStatement statement, List<Integer> order) {}

  final Engine engine;
  final TextIndex index;
  private final boolean readOnly;
  private final Map<String, Prepared> statements = new HashMap<>();
  private final List<Runnable> afterCommit = new ArrayList<>();

  /** For each table, the statement with rows that have yet to be sent. */
  private final Map<String, PreparedStatement> unsent = new LinkedHashMap<>();

  private final Set<String> locked = new HashSet<>();
  private boolean lockedAll;
  private @Nullable Connection connection;
  private int depth;

  Database(Engine engine, boolean readOnly) {
    this.engine = engine;
    index = engine.index();
    this.readOnly = readOnly;
  }

  private <T> T connected(Work<T> work) throws SQLException {
    if (connection == null) {
      connection = engine.connect(readOnly);
    }
    depth++;
    try {
      return work.run();
    } finally {
      if (--depth == 0 && engine.isShared()) {
        close();
      }
    }
  }

  /** Runs statements that take no parameters. Returns true. */
  boolean script(String sql) throws SQLException {
    return sql.isEmpty()
        || connected(
            () -> {
              try (var statement = Objects.requireNonNull(connection).createStatement()) {
                statement.executeUpdate(sql);
                return true;
              }
            });
  }

  /** Does all of the work or none. A reader sees one state of the store throughout. */
  <T> T transaction(Work<T> work) throws SQLException {
    return connected(
        () -> {
          script(engine.begin(readOnly));
          try {
            T result = work.run();
            sendRows();
            script("COMMIT");
            afterCommit.forEach(Runnable::run);
            return result;
          } catch (SQLException | RuntimeException | Error e) {
            abandon(e);
            throw e;
          } finally {
            afterCommit.clear();
            unsent.clear();
            locked.clear();
            lockedAll = false;
          }
        });
  }

  private void abandon(Throwable cause) {
    try {
      // SQLite's driver closes a statement that fails, so none of them can be trusted now.
      for (Prepared each : statements.values()) {
        each.statement().close();
      }
      script("ROLLBACK");
    } catch (SQLException e) {
      cause.addSuppressed(e); // After a full disk, SQLite has rolled back by itself.
    } finally {
      statements.clear();
    }
  }

  void afterCommit(Runnable action) {
    afterCommit.add(action);
  }

  /**
   * Keeps other writers from these until the transaction ends. Taken in one call, they cannot
   * deadlock.
   */
  void lock(Stream<?> things) throws SQLException {
    List<String> more =
        engine.isShared() && !lockedAll
            ? things.map(Object::toString).filter(locked::add).toList()
            : List.of();
    if (!more.isEmpty()) {
      engine.lock(this, more);
    }
  }

  void lockAll() throws SQLException {
    engine.lock(this, null);
    lockedAll = true;
  }

  void update(String sql, @Nullable Object... parameters) throws SQLException {
    connected(() -> prepare(sql, parameters).executeUpdate());
  }

  void forEach(String sql, Visitor visitor, @Nullable Object... parameters) throws SQLException {
    forEachWhile(
        sql,
        row -> {
          visitor.accept(row);
          return true;
        },
        parameters);
  }

  /** Stops at the first row for which the visitor returns false, and then returns false itself. */
  boolean forEachWhile(String sql, Row<Boolean> visitor, @Nullable Object... parameters)
      throws SQLException {
    return connected(
        () -> {
          try (ResultSet rows = prepare(sql, parameters).executeQuery()) {
            while (rows.next()) {
              if (!visitor.read(rows)) {
                return false;
              }
            }
            return true;
          }
        });
  }

  /** Inserts a row, given as its columns and their values, and returns its {@code ref}. */
  long insert(String table, Map<String, ? extends @Nullable Object> row) throws SQLException {
    return Objects.requireNonNull(
        number(
            "INSERT INTO "
                + table
                + " ("
                + String.join(", ", row.keySet())
                + ") VALUES (?"
                + ", ?".repeat(row.size() - 1)
                + ") RETURNING ref",
            row.values().toArray()));
  }

  /**
   * Inserts a row, in a transaction. A server gets a table's rows together, before the next
   * statement that names the table or before the commit.
   *
   * @param rest what follows the table's name in the statement
   */
  void append(String table, String rest, @Nullable Object... parameters) throws SQLException {
    String sql = "INSERT INTO " + table + " " + rest;
    if (!engine.isShared()) {
      update(sql, parameters);
      return;
    }
    PreparedStatement statement = bind(sql, parameters);
    statement.addBatch();
    PreparedStatement earlier = unsent.put(table, statement);
    if (earlier != null && !earlier.equals(statement)) {
      earlier.executeBatch();
    }
  }

  /** Sends the rows that {@link #append} has kept back. */
  void sendRows() throws SQLException {
    sendRows(table -> true);
  }

  private void sendRows(Predicate<String> ofTable) throws SQLException {
    for (var tables = unsent.entrySet().iterator(); tables.hasNext(); ) {
      Map.Entry<String, PreparedStatement> table = tables.next();
      if (ofTable.test(table.getKey())) {
        table.getValue().executeBatch();
        tables.remove();
      }
    }
  }

  <T> List<T> list(String sql, Row<T> row, @Nullable Object... parameters) throws SQLException {
    var results = new ArrayList<T>();
    forEach(sql, each -> results.add(row.read(each)), parameters);
    return results;
  }

  /** Returns the one row of a query, or null if it yields none. */
  <T> @Nullable T first(String sql, Row<T> row, @Nullable Object... parameters)
      throws SQLException {
    List<T> rows = list(sql, row, parameters);
    return rows.isEmpty() ? null : rows.get(0);
  }

  /** Returns the one integer of a query, or null if it yields no row. */
  @Nullable Long number(String sql, @Nullable Object... parameters) throws SQLException {
    return first(sql, row -> row.getLong(1), parameters);
  }

  private PreparedStatement prepare(String sql, @Nullable Object... parameters)
      throws SQLException {
    sendRows(sql::contains);
    return bind(sql, parameters);
  }

  private PreparedStatement bind(String sql, @Nullable Object... parameters) throws SQLException {
    Prepared prepared = statements.get(sql);
    if (prepared == null) {
      var order = new ArrayList<Integer>();
      String plain =
          PARAMETER
              .matcher(sql)
              .replaceAll(
                  found -> {
                    order.add(
                        found.group(1).isEmpty()
                            ? order.size()
                            : Integer.parseInt(found.group(1)) - 1);
                    return "?";
                  });
      prepared = new Prepared(Objects.requireNonNull(connection).prepareStatement(plain), order);
      statements.put(sql, prepared);
    }
    for (int i = 0; i < prepared.order().size(); i++) {
      Object value = parameters[prepared.order().get(i)];
      prepared
          .statement()
          .setObject(
              i + 1,
              value instanceof Boolean flag
                  ? Integer.valueOf(flag ? 1 : 0)
                  : value instanceof String text ? Text.clean(text) : value);
    }
    return prepared.statement();
  }

  @Override
  public void close() throws SQLException {
    Connection open = connection;
    connection = null;
    statements.clear();
    if (open != null) {
      open.close();
    }
  }
}
