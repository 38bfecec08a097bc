package dev.turngate.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Applies the retention settings, starting with the turns that were stored longest ago. It serves
 * one transaction.
 */
final class RetentionEnforcer {
  private static final int TURNS_AT_ONCE = 500;

  /** Under a size limit, a round frees at most about this share of it. */
  private static final int ROUNDS_PER_LIMIT = 50;

  /** A chunk of a turn, or messages that came as logs, perhaps for a turn that never did. */
  private record Old(long ref, long storedMillis, long bytes, boolean isTurn) {}

  private final Database database;
  private final Retention retention;

  RetentionEnforcer(Database database, Retention retention) {
    this.database = database;
    this.retention = retention;
  }

  /** Does a bounded amount, and returns whether it found anything to do. */
  boolean trim(long nowMillis) throws SQLException {
    if (due(nowMillis).isEmpty()) {
      return false;
    }
    database.lockAll();
    Set<Long> turns = new LinkedHashSet<>();
    for (Old old : due(nowMillis)) { // Another node may have been quicker.
      if (old.isTurn()) {
        turns.add(old.ref());
      } else {
        database.update("DELETE FROM events WHERE ref = ?", old.ref());
      }
    }
    Eraser.eraseNow(database, turns, false);
    return true;
  }

  private List<Old> due(long nowMillis) throws SQLException {
    long excess =
        Math.min(
            database.engine.usedBytes(database) - retention.maxBytes(),
            retention.maxBytes() / ROUNDS_PER_LIMIT + 1);
    var due = new ArrayList<Old>();
    for (Old old : oldest()) {
      if (excess <= 0 && old.storedMillis() >= nowMillis - retention.maxAge().toMillis()) {
        break;
      }
      excess -= old.bytes();
      due.add(old);
    }
    return due;
  }

  private List<Old> oldest() throws SQLException {
    String sql =
        """
        SELECT * FROM (SELECT turn, stored_millis, length(facts) + length(body), true FROM chunks ORDER BY ref LIMIT ?1) AS one
        UNION ALL
        SELECT * FROM (SELECT ref, stored_millis, length(body), false FROM events ORDER BY ref LIMIT ?1) AS other
        ORDER BY 2 LIMIT ?1
        """;
    return database.list(
        sql,
        row -> new Old(row.getLong(1), row.getLong(2), row.getLong(3), row.getBoolean(4)),
        TURNS_AT_ONCE);
  }
}
