package dev.turngate.store;

import dev.turngate.turn.Summary;
import java.sql.SQLException;
import java.util.Objects;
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
      INSERT INTO metadata SELECT ref, ?, ?, ?, project, position, id FROM sessions WHERE ref = ?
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

  /** Returns the ref of a new session, which has no turn yet. */
  long create(String project, Summary firstTurn) throws SQLException {
    return Objects.requireNonNull(
        database.number(
            "INSERT INTO sessions (project, id, position, agent_id) VALUES (?, ?, ?, ?) RETURNING ref",
            project,
            firstTurn.sessionId(),
            firstTurn.startNanos(),
            firstTurn.agentId()));
  }

  void addMetadata(long session, long turn, Summary summary) throws SQLException {
    for (var pair : summary.metadata().entrySet()) {
      database.update(
          "INSERT INTO turn_metadata VALUES (?, ?, ?, ?, ?)",
          session,
          pair.getKey(),
          summary.startNanos(),
          pair.getValue(),
          turn);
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
   * Looks up the session's agent and last activity, which cannot be kept by adding and subtracting.
   */
  void refresh(long session) throws SQLException {
    database.update(
        "UPDATE sessions SET agent_id = (SELECT agent_id FROM turns"
            + FIRST_TURN
            + "), end_nanos = coalesce((SELECT max(end_nanos) FROM turns WHERE session = ?1), 0) WHERE ref = ?1",
        session);
  }
}
