package dev.turngate.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Applies the retention settings, to the turns that were stored longest ago first. */
final class Trimmer {
  private static final int TURNS_AT_ONCE = 500;

  /** Under a size limit, a round frees at most about this share of it. */
  private static final int ROUNDS_PER_LIMIT = 50;

  /** A chunk of a turn, or messages that came as logs, perhaps for a turn that never did. */
  private record Old(long ref, long storedMillis, long bytes, boolean isTurn) {}

  private final Database database;
  private final Retention retention;

  Trimmer(Database database, Retention retention) {
    this.database = database;
    this.retention = retention;
  }

  /** Does a bounded amount in one transaction, and returns whether it found anything to do. */
  boolean trim(long nowMillis) throws SQLException {
    long excess =
        Math.min(
            pages("page_count - freelist_count") - retention.maxBytes(),
            retention.maxBytes() / ROUNDS_PER_LIMIT + 1);
    long keepFromMillis = nowMillis - retention.maxAge().toMillis();
    Set<Long> turns = new LinkedHashSet<>();
    var events = new ArrayList<Long>();
    for (Old old : oldest()) {
      if (excess <= 0 && old.storedMillis() >= keepFromMillis) {
        break;
      }
      excess -= old.bytes();
      (old.isTurn() ? turns : events).add(old.ref());
    }
    if (turns.isEmpty() && events.isEmpty()) {
      if (pages("page_count") > retention.maxBytes()) {
        database.script("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)");
      }
      return false;
    }
    return database.transaction(() -> erase(turns, events));
  }

  private boolean erase(Set<Long> turns, List<Long> events) throws SQLException {
    for (long ref : events) {
      database.update("DELETE FROM events WHERE ref = ?", ref);
    }
    // Taking each word out in place could not keep up with ingest. These go when the index is next
    // merged.
    database.update("INSERT INTO search (search, rank) VALUES ('secure-delete', 0)");
    var index = new SearchIndex(database);
    new Eraser(database, index).erase(turns);
    index.flush();
    database.update("INSERT INTO search (search, rank) VALUES ('secure-delete', 1)");
    return true;
  }

  private List<Old> oldest() throws SQLException {
    String sql =
        """
        SELECT * FROM (SELECT turn, stored_millis, length(facts) + length(body), true FROM chunks ORDER BY ref LIMIT ?1)
        UNION ALL
        SELECT * FROM (SELECT ref, stored_millis, length(body), false FROM events ORDER BY ref LIMIT ?1)
        ORDER BY 2 LIMIT ?1
        """;
    return database.list(
        sql,
        row -> new Old(row.getLong(1), row.getLong(2), row.getLong(3), row.getBoolean(4)),
        TURNS_AT_ONCE);
  }

  /** In bytes. */
  private long pages(String which) throws SQLException {
    return Objects.requireNonNull(
        database.number(
            "SELECT (%s) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
                .formatted(which)));
  }
}
