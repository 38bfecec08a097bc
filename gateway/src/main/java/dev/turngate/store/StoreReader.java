package dev.turngate.store;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import dev.turngate.turn.Outcome;
import dev.turngate.turn.Summary;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads one project's sessions and turns. Open one for a request; it never waits for the writer.
 */
public final class StoreReader implements AutoCloseable {
  private static final String TOTALS =
      """
      SELECT min(start_nanos) AS start_nanos, max(end_nanos) AS end_nanos, count(*) AS turns,
        sum(spans) AS spans, sum(agents) AS agents, sum(generations) AS generations,
        sum(tools) AS tools, sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens,
        sum(cache_read_tokens) AS cache_read_tokens, sum(cache_write_tokens) AS cache_write_tokens,
        sum(reasoning_tokens) AS reasoning_tokens
      FROM turns WHERE session = ?
      """;

  /** Beside a max(), SQLite takes the other columns from the row that has it. */
  private static final String METADATA =
      """
      SELECT json_group_object(key, value) FROM (
        SELECT key, value, max(start_nanos) FROM turns, json_each(metadata)
        WHERE session = ? GROUP BY key ORDER BY key LIMIT ?)
      """;

  private static final String TURNS = "SELECT * FROM turns WHERE session = ?";
  private static final String LATEST_FIRST = "start_nanos DESC, trace_id DESC LIMIT 1";

  private record SessionRow(long ref, String id) {}

  private final Database database;
  private final String project;

  public StoreReader(Path file, String project) throws SQLException {
    this.database = new Database(file, true);
    this.project = project;
  }

  public Page<StoredSession> sessions(@Nullable String agentId, Page.Query query)
      throws SQLException {
    return database.transaction(
        () -> {
          var parameters = new ArrayList<Object>(List.of(project));
          if (agentId != null) {
            parameters.add(agentId);
          }
          parameters.addAll(query.bounds(sessionPlace(query.after())));
          Page<SessionRow> page =
              query.cut(
                  database.list(
                      "SELECT ref, id FROM sessions WHERE project = ? AND agent_id "
                          + (agentId == null ? "IS NOT NULL" : "= ?")
                          + query.sql("id"),
                      row -> new SessionRow(row.getLong(1), row.getString(2)),
                      parameters.toArray()));
          var sessions = new ArrayList<StoredSession>();
          for (SessionRow row : page.rows()) {
            sessions.add(addUp(row.ref(), row.id()));
          }
          return new Page<>(sessions, page.hasMore());
        });
  }

  private Page.@Nullable Place sessionPlace(@Nullable String id) throws SQLException {
    String sql = "SELECT position, id FROM sessions WHERE project = ? AND id = ?";
    return id == null
        ? null
        : found(database.first(sql, StoreReader::place, project, id), "session", id);
  }

  public StoredSession session(String id) throws SQLException {
    return database.transaction(() -> addUp(sessionRef(id), id));
  }

  private long sessionRef(String id) throws SQLException {
    String sql = "SELECT ref FROM sessions WHERE project = ? AND id = ? AND agent_id IS NOT NULL";
    return found(database.number(sql, project, id), "session", id);
  }

  private StoredSession addUp(long ref, String id) throws SQLException {
    Summary first = oneTurn(ref, id, "agents = 0, start_nanos, trace_id LIMIT 1");
    Summary latest = oneTurn(ref, id, LATEST_FIRST);
    String model =
        database.first(
            "SELECT model FROM turns WHERE session = ? AND model IS NOT NULL"
                + " ORDER BY agent_id = ? DESC, "
                + LATEST_FIRST,
            row -> row.getString(1),
            ref,
            first.agentId());
    Map<String, String> metadata =
        metadata(database.first(METADATA, row -> row.getString(1), ref, Facts.MAX_METADATA));
    return Objects.requireNonNull(
        database.first(
            TOTALS,
            row ->
                new StoredSession(
                    id,
                    row.getLong("start_nanos"),
                    row.getLong("end_nanos"),
                    row.getLong("turns"),
                    counts(row),
                    usage(row),
                    first,
                    latest,
                    model,
                    metadata),
            ref));
  }

  private Summary oneTurn(long session, String sessionId, String order) throws SQLException {
    return Objects.requireNonNull(
            database.first(TURNS + " ORDER BY " + order, row -> turn(row, sessionId), session))
        .summary();
  }

  public Page<StoredTurn> turns(String sessionId, Page.Query query) throws SQLException {
    return database.transaction(
        () -> {
          long session = sessionRef(sessionId);
          var parameters = new ArrayList<Object>(List.of(session));
          parameters.addAll(query.bounds(turnPlace(session, query.after())));
          return query.cut(
              database.list(
                  TURNS + query.sql("tiebreak"),
                  row -> turn(row, sessionId),
                  parameters.toArray()));
        });
  }

  private Page.@Nullable Place turnPlace(long session, @Nullable String id) throws SQLException {
    String sql =
        """
        SELECT position, tiebreak FROM turns WHERE ref = coalesce(
          (SELECT ref FROM turns WHERE session = ?1 AND id = ?2),
          (SELECT turn FROM former_turns WHERE session = ?1 AND id = ?2))
        """;
    return id == null
        ? null
        : found(database.first(sql, StoreReader::place, session, id), "turn", id);
  }

  public StoredTurn turn(String sessionId, String turnId) throws SQLException {
    long session = sessionRef(sessionId);
    return found(
        database.first(TURNS + " AND id = ?", row -> turn(row, sessionId), session, turnId),
        "turn",
        turnId);
  }

  public StoredSpans spans(StoredTurn turn) throws SQLException {
    return new StoredSpans(database, project, turn);
  }

  private static StoredTurn turn(ResultSet row, String sessionId) throws SQLException {
    return new StoredTurn(
        row.getLong("ref"),
        TraceId.of(Slice.of(row.getBytes("trace_id"))),
        new Summary(
            sessionId,
            row.getString("id"),
            Outcome.ofLabel(row.getString("outcome")),
            row.getLong("start_nanos"),
            row.getLong("end_nanos"),
            usage(row),
            row.getString("agent_id"),
            row.getString("agent_name"),
            row.getString("model"),
            row.getString("error"),
            counts(row),
            metadata(row.getString("metadata"))));
  }

  private static Map<String, String> metadata(@Nullable String json) {
    Map<String, String> metadata = new TreeMap<>();
    Trees.parsed(TextNode.valueOf(json == null ? "{}" : json))
        .properties()
        .forEach(pair -> metadata.put(pair.getKey(), pair.getValue().asText()));
    return metadata;
  }

  private static Page.Place place(ResultSet row) throws SQLException {
    return new Page.Place(row.getLong(1), row.getString(2));
  }

  private static Summary.Counts counts(ResultSet row) throws SQLException {
    return new Summary.Counts(
        row.getLong("spans"),
        row.getLong("agents"),
        row.getLong("generations"),
        row.getLong("tools"));
  }

  private static Usage usage(ResultSet row) throws SQLException {
    return new Usage(
        count(row, "input_tokens"),
        count(row, "output_tokens"),
        count(row, "cache_read_tokens"),
        count(row, "cache_write_tokens"),
        count(row, "reasoning_tokens"));
  }

  private static long count(ResultSet row, String column) throws SQLException {
    long count = row.getLong(column);
    return row.wasNull() ? Usage.UNKNOWN : count;
  }

  private static <T> T found(@Nullable T result, String what, String id) {
    if (result == null) {
      throw new NotStored(what, id);
    }
    return result;
  }

  @Override
  public void close() throws SQLException {
    database.close();
  }
}
