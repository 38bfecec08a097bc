package dev.turngate.store;

import dev.turngate.privacy.Erasures;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The table of erasures, and this node's copy of it. Any thread may use it. */
final class ErasureLog {
  private static final int ROWS_AT_ONCE = 200_000;

  private volatile Erasures known = Erasures.NONE;
  private long lastRef;

  Erasures known() {
    return known;
  }

  /** Reads the rows that are new. Call it before the transaction adds any. */
  synchronized Erasures refresh(Database database) throws SQLException {
    for (boolean more = true; more; ) {
      var entries = new ArrayList<Erasures.Entry>();
      long[] ref = {lastRef};
      database.forEach(
          "SELECT ref, project, key, digest, erased_millis FROM erasures WHERE ref > ? ORDER BY ref LIMIT ?",
          row -> {
            ref[0] = row.getLong(1);
            entries.add(
                new Erasures.Entry(
                    row.getString(2).intern(),
                    row.getString(3).intern(),
                    row.getLong(4),
                    row.getLong(5)));
          },
          lastRef,
          ROWS_AT_ONCE);
      known = entries.isEmpty() ? known : known.with(entries);
      lastRef = ref[0];
      more = entries.size() == ROWS_AT_ONCE;
    }
    return known;
  }

  /**
   * Keeps a turn that is about to be erased, and its scores, from the store and from every
   * exporter.
   */
  static void add(Database database, Tombstones tombstones, TurnRows.Row turn, long nowMillis)
      throws SQLException {
    add(
        database,
        Erasures.Entry.ofTurn(
            turn.key(), turn.summary().sessionId(), tombstones.add(turn, nowMillis), nowMillis));
  }

  /** Rows must be committed in the order of their refs, so their writers take turns. */
  static void add(Database database, List<Erasures.Entry> entries) throws SQLException {
    database.lock(Stream.of("erasures"));
    for (Erasures.Entry entry : entries) {
      database.update(
          "INSERT INTO erasures (project, key, digest, erased_millis) VALUES (?, ?, ?, ?)",
          entry.project(),
          entry.key(),
          entry.digest(),
          entry.erasedMillis());
    }
  }
}
