package dev.turngate.store;

import dev.turngate.otlp.Slice;
import dev.turngate.turn.TurnKey;
import java.sql.SQLException;

/**
 * Adds the closed turns that the rollups lack, which a migration leaves behind when it empties
 * them.
 */
final class RollupBackfill {
  private static final int TURNS_AT_ONCE = 1000;

  /** The latest turns go first, since the overview opens on them. */
  private static final String DUE =
      "SELECT ref FROM turns WHERE rollups IS NULL AND open = 0 ORDER BY ref DESC LIMIT "
          + TURNS_AT_ONCE;

  private RollupBackfill() {}

  /** Adds a bounded number of turns, and returns whether more may be due. */
  static boolean step(Database database) throws SQLException {
    if (database.list(DUE, row -> row.getLong(1)).isEmpty()) {
      return false;
    }
    database.lockAll();
    var rows = new TurnRows(database);
    var rollups = new Rollups(database);
    for (long ref : database.list(DUE, row -> row.getLong(1))) {
      TurnRows.Row row = rows.get(ref);
      Slice contribution =
          Rollups.contribution(
              new StoredSpans(
                      database,
                      new TurnKey(row.project(), row.turn().traceId()),
                      Chunk.ofTurn(database, ref))
                  .turn());
      database.update("UPDATE turns SET rollups = ? WHERE ref = ?", contribution.copy(), ref);
      rollups.add(row.project(), contribution, 1);
    }
    rollups.flush();
    return true;
  }
}
