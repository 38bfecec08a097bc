package dev.turngate.store;

import dev.turngate.privacy.Erasures;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Deletes turns for good, in transactions so small that ingest goes on between them. */
final class Deletions {
  private static final int TURNS_AT_ONCE = 100;
  private static final String WITH_PAIR =
      "SELECT turn FROM turn_metadata WHERE project = ? AND key = ? AND value = ?";

  private final Engine engine;
  private final String project;
  private final long nowMillis;

  Deletions(Engine engine, String project, long nowMillis) {
    this.engine = engine;
    this.project = project;
    this.nowMillis = nowMillis;
  }

  void deleteSession(String sessionId) throws SQLException {
    Engine.Writing<Boolean> some =
        database -> {
          database.lockAll();
          List<Long> turns =
              database.list(
                  "SELECT ref FROM turns WHERE session = (SELECT ref FROM sessions WHERE project = ? AND id = ?) LIMIT ?",
                  row -> row.getLong(1),
                  project,
                  sessionId,
                  TURNS_AT_ONCE);
          if (!turns.isEmpty()) {
            var tombstones = new Tombstones(database);
            tombstones.add(project, sessionId, nowMillis);
            for (long ref : turns) {
              tombstones.add(new TurnRows(database).get(ref), nowMillis);
            }
            Eraser.eraseNow(database, turns, true);
          }
          return !turns.isEmpty();
        };
    if (!engine.write(some)) {
      throw new NotStored("session", sessionId);
    }
    for (boolean more = true; more; ) {
      more = engine.write(some);
    }
    engine.scrub();
  }

  /** Returns what {@link #erase} would take. */
  ErasedTurns find(String key, String value) throws SQLException {
    var found = new ErasedTurns();
    try (var database = new Database(engine, true)) {
      return database.transaction(
          () -> {
            Backfill.requireDone(database, 0);
            var rows = new TurnRows(database);
            for (long ref :
                database.list(
                    WITH_PAIR + " ORDER BY turn", row -> row.getLong(1), project, key, value)) {
              found.add(rows.get(ref));
            }
            return found;
          });
    }
  }

  /** The pair is noted first, so that nothing with it is stored or sent on while the turns go. */
  ErasedTurns erase(String key, String value, ErasureLog log) throws SQLException {
    engine.write(
        database -> {
          Backfill.requireDone(database, 0);
          database.lockAll();
          ErasureLog.add(database, List.of(Erasures.Entry.ofPair(project, key, value, nowMillis)));
          return true;
        });
    engine.write(log::refresh);
    var erased = new ErasedTurns();
    for (boolean more = true; more; ) {
      List<TurnRows.Row> some = engine.write(database -> eraseSome(database, key, value));
      some.forEach(erased::add);
      more = !some.isEmpty();
    }
    engine.write(log::refresh);
    engine.scrub();
    return erased;
  }

  private List<TurnRows.Row> eraseSome(Database database, String key, String value)
      throws SQLException {
    database.lockAll();
    List<Long> turns =
        database.list(
            WITH_PAIR + " LIMIT ?", row -> row.getLong(1), project, key, value, TURNS_AT_ONCE);
    var tombstones = new Tombstones(database);
    var rows = new ArrayList<TurnRows.Row>();
    for (long ref : turns) {
      TurnRows.Row row = new TurnRows(database).get(ref);
      ErasureLog.add(database, tombstones, row, nowMillis);
      rows.add(row);
    }
    Eraser.eraseNow(database, turns, true);
    return rows;
  }
}
