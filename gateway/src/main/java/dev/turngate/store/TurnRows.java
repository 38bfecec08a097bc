package dev.turngate.store;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.dialect.Enriched;
import dev.turngate.dialect.Usage;
import dev.turngate.turn.Summary;
import dev.turngate.turn.TurnKey;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps a turn's summary row, and its session's row in step with it. */
final class TurnRows {
  /** Where a stored turn is listed. */
  record Place(long ref, int part, long session, String id, long position, String tiebreak) {}

  private static final String SAVE =
      """
      INSERT OR REPLACE INTO turns (
        ref, project, trace_id, part, position, tiebreak, session, id, outcome, start_nanos, end_nanos,
        input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens,
        agent_id, agent_name, model, error, spans, agents, generations, tools, metadata)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
      RETURNING ref
      """;

  /** A session's agent is that of its earliest turn that has one. */
  private static final String NAME_AGENT =
      """
      UPDATE sessions SET agent_id = (
        SELECT agent_id FROM turns WHERE session = ?1
        ORDER BY agents = 0, start_nanos, trace_id LIMIT 1)
      WHERE ref = ?1
      """;

  private final Database database;

  TurnRows(Database database) {
    this.database = database;
  }

  /** The last part of the trace, if it is stored. */
  @Nullable Place find(TurnKey key) throws SQLException {
    return database.first(
        """
        SELECT ref, part, session, id, position, tiebreak FROM turns
        WHERE project = ? AND trace_id = ? ORDER BY part DESC LIMIT 1
        """,
        row ->
            new Place(
                row.getLong(1),
                row.getInt(2),
                row.getLong(3),
                row.getString(4),
                row.getLong(5),
                row.getString(6)),
        key.project(),
        key.traceId().bytes().copy());
  }

  long insert(TurnKey key, int part, Summary summary) throws SQLException {
    String tiebreak = summary.turnId() + " " + key.traceId().hex() + " " + part;
    return save(key, null, part, summary.startNanos(), tiebreak, summary).ref();
  }

  long update(TurnKey key, Place before, Summary summary) throws SQLException {
    Place after =
        save(key, before.ref(), before.part(), before.position(), before.tiebreak(), summary);
    if (!after.equals(before)) {
      database.update(
          "INSERT OR REPLACE INTO former_turns (session, id, turn) VALUES (?, ?, ?)",
          before.session(),
          before.id(),
          before.ref());
      database.update(NAME_AGENT, before.session());
    }
    return after.ref();
  }

  private Place save(
      TurnKey key, @Nullable Long ref, int part, long position, String tiebreak, Summary summary)
      throws SQLException {
    Long known =
        database.number(
            "SELECT ref FROM sessions WHERE project = ? AND id = ?",
            key.project(),
            summary.sessionId());
    long session = known == null ? newSession(key, summary) : known;
    String id = summary.turnId();
    // An id is a cursor, so two turns of a session cannot share one.
    for (int n = 1; known != null && isTaken(session, id, ref); n++) {
      id = Enriched.TURN_PREFIX + key.traceId().hex() + (n == 1 ? "" : "_" + n);
    }
    Usage usage = summary.usage();
    Long saved =
        database.number(
            SAVE,
            ref,
            key.project(),
            key.traceId().bytes().copy(),
            part,
            position,
            tiebreak,
            session,
            id,
            summary.outcome().label(),
            summary.startNanos(),
            summary.endNanos(),
            known(usage.input()),
            known(usage.output()),
            known(usage.cacheRead()),
            known(usage.cacheWrite()),
            known(usage.reasoning()),
            summary.agentId(),
            summary.agentName(),
            summary.model(),
            summary.error(),
            summary.counts().spans(),
            summary.counts().agents(),
            summary.counts().generations(),
            summary.counts().tools(),
            json(summary.metadata()));
    if (known != null) {
      database.update(NAME_AGENT, session);
    }
    return new Place(Objects.requireNonNull(saved), part, session, id, position, tiebreak);
  }

  private long newSession(TurnKey key, Summary first) throws SQLException {
    return Objects.requireNonNull(
        database.number(
            "INSERT INTO sessions (project, id, position, agent_id) VALUES (?, ?, ?, ?) RETURNING ref",
            key.project(),
            first.sessionId(),
            first.startNanos(),
            first.agentId()));
  }

  private boolean isTaken(long session, String id, @Nullable Long by) throws SQLException {
    Long holder =
        database.number("SELECT ref FROM turns WHERE session = ? AND id = ?", session, id);
    return holder != null && !holder.equals(by);
  }

  private static @Nullable String json(Map<String, String> metadata) {
    ObjectNode object = JsonNodeFactory.instance.objectNode();
    metadata.forEach(object::put);
    return metadata.isEmpty() ? null : object.toString();
  }

  private static @Nullable Long known(long count) {
    return count < 0 ? null : count;
  }
}
