package dev.turngate.store;

import dev.turngate.turn.Summary;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a session's rows in step with its turns. Every statement here reads a few rows, however
 * many turns the session has.
 */
final class SessionRows {
  /** Selects a session's earliest turn that has an agent, or else its earliest. */
  static final String FIRST_TURN =
      " WHERE ref = coalesce((%1$s AND agents > 0 %2$s), (%1$s %2$s))"
          .formatted(
              "SELECT ref FROM turns WHERE session = ?1", "ORDER BY start_nanos, trace_id LIMIT 1");

  private static final String OFFER_METADATA =
      """
      INSERT INTO metadata (key, value, start_nanos, session) VALUES (?, ?, ?, ?)
      ON CONFLICT (session, key) DO UPDATE SET value = excluded.value, start_nanos = excluded.start_nanos
      WHERE (excluded.start_nanos, excluded.value) > (metadata.start_nanos, metadata.value)
      """;

  private final Database database;

  SessionRows(Database database) {
    this.database = database;
  }

  @Nullable Long find(String project, String id) throws SQLException {
    return database.number("SELECT ref FROM sessions WHERE project = ? AND id = ?", project, id);
  }

  /** Creates a session with the totals of its first turn, and returns its ref. */
  long create(String project, Summary turn, boolean open) throws SQLException {
    Map<String, Object> row = new LinkedHashMap<>(new Totals().add(turn, open, 1).columns);
    row.put("project", project);
    row.put("id", turn.sessionId());
    row.put("position", turn.startNanos());
    row.put("agent_id", turn.agentId());
    row.put("end_nanos", turn.endNanos());
    return database.insert("sessions", row);
  }

  void addMetadata(long session, long turn, Summary summary) throws SQLException {
    for (var pair : summary.metadata().entrySet()) {
      database.update(
          "INSERT INTO turn_metadata SELECT ref, ?, ?, ?, ?, project, position, id FROM sessions WHERE ref = ?",
          pair.getKey(),
          summary.startNanos(),
          pair.getValue(),
          turn,
          session);
      database.update(
          OFFER_METADATA, pair.getKey(), pair.getValue(), summary.startNanos(), session);
    }
  }

  /**
   * Where the session had its value from this turn, it gets that of the latest other turn with the
   * key.
   */
  void removeMetadata(long session, long turn, Summary summary) throws SQLException {
    for (var pair : summary.metadata().entrySet()) {
      String key = pair.getKey();
      String same = "WHERE session = ? AND key = ? AND start_nanos = ? AND value = ?";
      database.update(
          "DELETE FROM turn_metadata " + same + " AND turn = ?",
          session,
          key,
          summary.startNanos(),
          pair.getValue(),
          turn);
      if (database.number(
              "DELETE FROM metadata " + same + " RETURNING 1",
              session,
              key,
              summary.startNanos(),
              pair.getValue())
          != null) {
        database.forEach(
            "SELECT value, start_nanos FROM turn_metadata WHERE session = ? AND key = ? ORDER BY start_nanos DESC, value DESC LIMIT 1",
            row -> database.update(OFFER_METADATA, key, row.getString(1), row.getLong(2), session),
            session,
            key);
      }
    }
  }

  /**
   * Call it once the session's turns are as they will stay. It also looks up the agent and the last
   * activity, which are no sums.
   */
  void update(long session, Totals change) throws SQLException {
    var sql =
        new StringBuilder(
            "UPDATE sessions SET agent_id = (SELECT agent_id FROM turns"
                + FIRST_TURN
                + "), end_nanos = coalesce((SELECT max(end_nanos) FROM turns WHERE session = ?1), 0)");
    var parameters = new ArrayList<Object>(List.of(session));
    change.columns.forEach(
        (column, amount) -> {
          parameters.add(amount);
          sql.append(", ")
              .append(column)
              .append(" = ")
              .append(column)
              .append(" + ?")
              .append(parameters.size());
        });
    database.update(sql + " WHERE ref = ?1", parameters.toArray());
  }

  /** A change to the sums in a session's row. */
  static final class Totals {
    private final Map<String, Long> columns = new LinkedHashMap<>();

    /** {@code sign} is -1 for a turn that is taken away. */
    Totals add(Summary turn, boolean open, long sign) {
      columns.merge("turns", sign, Long::sum);
      Columns.summed(turn, open)
          .forEach(
              (column, value) -> {
                columns.merge(column, value == null ? 0 : sign * value, Long::sum);
                String knownCount = Columns.KNOWN_COUNTS.get(column);
                if (knownCount != null) {
                  columns.merge(knownCount, value == null ? 0 : sign, Long::sum);
                }
              });
      return this;
    }

    Totals remove(StoredTurn turn) {
      return add(turn.summary(), turn.open(), -1);
    }
  }
}
