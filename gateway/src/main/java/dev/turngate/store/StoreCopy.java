package dev.turngate.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Copies an SQLite store into an empty PostgreSQL one, in one transaction on each side. */
public final class StoreCopy {

  private static final List<String> TABLES =
      List.of(
          "turns",
          "sessions",
          "metadata",
          "turn_metadata",
          "former_turns",
          "subagent_turns",
          "responses",
          "chunks",
          "chunk_sources",
          "events",
          "rollups",
          "turn_usage",
          "stale_turns",
          "scores",
          "erasures",
          "tombstones");

  private static final List<String> NUMBERED = List.of("sessions", "chunks", "events", "erasures");

  private static final int ROWS_AT_ONCE = 500;
  private static final int BYTES_AT_ONCE = 4 << 20;

  /** Hears of every row. */
  public interface Progress {
    void copied(long rows, long of);
  }

  private final Database from;
  private final Database to;
  private final Progress progress;
  private long total;
  private long copied;

  private StoreCopy(Database from, Database to, Progress progress) {
    this.from = from;
    this.to = to;
    this.progress = progress;
  }

  /** Returns how many turns there were. */
  public static long run(Path file, PostgresUrl url, Progress progress) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new IOException("there is no store at " + file.toAbsolutePath());
    }
    try (var source = new SessionStore(file, null, Clock.systemUTC());
        var target = new SessionStore(file, url, Clock.systemUTC());
        var from = new Database(source.engine, true)) {
      return from.transaction(
          () -> target.engine.write(to -> new StoreCopy(from, to, progress).copy()));
    } catch (SQLException e) {
      throw new IOException("nothing was copied: " + e.getMessage(), e);
    }
  }

  private long copy() throws SQLException {
    to.lockAll();
    for (String table : TABLES) {
      if (to.number("SELECT 1 FROM " + table + " LIMIT 1") != null) {
        throw new SQLException("the PostgreSQL store is not empty");
      }
      total += count(from, table);
    }
    String documents = "(" + from.index.rows() + ")";
    total += count(from, documents);
    // A row that is updated again and again in one transaction gets slower each time.
    to.script(
        "ALTER TABLE chunks DISABLE TRIGGER chunk_sized; ALTER TABLE events DISABLE TRIGGER event_sized");
    for (String table : TABLES) {
      copy(table, table);
    }
    copy(documents, "search");
    for (String table : NUMBERED) {
      to.number(
          "SELECT setval(pg_get_serial_sequence('%1$s', 'ref'), coalesce(max(ref), 0) + 1) FROM %1$s"
              .formatted(table));
    }
    to.script(
        "ALTER TABLE chunks ENABLE TRIGGER chunk_sized; ALTER TABLE events ENABLE TRIGGER event_sized");
    to.script(
        "DELETE FROM sizes; INSERT INTO sizes SELECT 0, (SELECT coalesce(sum(octet_length(body) + 3000), 0) FROM chunks)"
            + " + (SELECT coalesce(sum(octet_length(body) + 200), 0) FROM events); ANALYZE");
    return count(to, "turns");
  }

  private void copy(String source, String table) throws SQLException {
    var values = new ArrayList<@Nullable Object>();
    var rows = new ArrayList<String>();
    long[] bytes = {0};
    from.forEach(
        "SELECT * FROM " + source,
        row -> {
          int columns = row.getMetaData().getColumnCount();
          for (int i = 1; i <= columns; i++) {
            Object value = row.getObject(i);
            values.add(value instanceof Integer small ? Long.valueOf(small) : value);
            bytes[0] += value instanceof byte[] blob ? blob.length : 0;
          }
          rows.add("(?" + ", ?".repeat(columns - 1) + ")");
          if (rows.size() == ROWS_AT_ONCE || bytes[0] > BYTES_AT_ONCE) {
            insert(table, rows, values);
            bytes[0] = 0;
          }
        });
    insert(table, rows, values);
    if (count(to, table) != count(from, source)) {
      throw new SQLException("the copy of " + table + " has another number of rows");
    }
  }

  private void insert(String table, List<String> rows, List<@Nullable Object> values)
      throws SQLException {
    if (!rows.isEmpty()) {
      to.update("INSERT INTO " + table + " VALUES " + String.join(", ", rows), values.toArray());
      copied += rows.size();
      progress.copied(copied, total);
    }
    rows.clear();
    values.clear();
  }

  private static long count(Database database, String table) throws SQLException {
    return Objects.requireNonNull(database.number("SELECT count(*) FROM " + table));
  }
}
