package dev.turngate.store;

import dev.turngate.dialect.Facts;
import dev.turngate.dialect.Metadata;
import dev.turngate.score.Score;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Summary;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one project's sessions. */
public final class Sessions {
  /** Counting stops here: a pair that so many have is no help in narrowing a list. */
  private static final int COMMON = 5000;

  private static final String ROW =
      "SELECT id, end_nanos, turns, open, cost_partial, (SELECT min(start_nanos) FROM turns WHERE session = ?1) AS start_nanos, "
          + Stream.concat(
                  Figure.ALL.stream().map(Figure::label),
                  Columns.KNOWN_COUNTS.entrySet().stream()
                      .map(
                          each ->
                              "CASE WHEN %2$s > 0 THEN %1$s END AS %1$s"
                                  .formatted(each.getKey(), each.getValue())))
              .collect(Collectors.joining(", "))
          + " FROM sessions WHERE ref = ?1";

  private static final String LATEST = " ORDER BY start_nanos DESC, trace_id DESC LIMIT 1";

  private final Database database;
  private final String project;

  Sessions(Database database, String project) {
    this.database = database;
    this.project = project;
  }

  /** Each pair of metadata may be met by any turn of a session. */
  public Page<StoredSession> list(
      @Nullable String agentId, Map<String, String> metadata, Page.Query query)
      throws SQLException {
    var sql = new StringBuilder();
    var parameters = new ArrayList<Object>(List.of(project));
    if (metadata.isEmpty()) {
      sql.append("SELECT ref FROM sessions WHERE project = ? AND agent_id ")
          .append(agentId == null ? "IS NOT NULL" : "= ?");
    } else {
      String rarest = rarest(metadata);
      sql.append(
          "SELECT DISTINCT session, position, id FROM turn_metadata AS m WHERE project = ? AND key = ? AND value = ?");
      parameters.addAll(List.of(rarest, Objects.requireNonNull(metadata.get(rarest))));
      for (var pair : metadata.entrySet()) {
        if (!pair.getKey().equals(rarest)) {
          sql.append(
              " AND (SELECT 1 FROM turn_metadata WHERE session = m.session AND key = ? AND "
                  + database.engine.unindexed("value")
                  + " = ? LIMIT 1) = 1");
          parameters.addAll(List.of(pair.getKey(), pair.getValue()));
        }
      }
      sql.append(
          agentId == null ? "" : " AND (SELECT agent_id FROM sessions WHERE ref = m.session) = ?");
    }
    Optional.ofNullable(agentId).ifPresent(parameters::add);
    parameters.addAll(query.bounds(place(query.after())));
    Page<Long> refs =
        query.cut(
            database.list(sql + query.sql("id"), row -> row.getLong(1), parameters.toArray()));
    var sessions = new ArrayList<StoredSession>();
    for (long ref : refs.rows()) {
      sessions.add(read(ref));
    }
    return new Page<>(sessions, refs.hasMore());
  }

  private String rarest(Map<String, String> metadata) throws SQLException {
    var byCount = new TreeMap<Long, String>();
    for (var pair : metadata.entrySet()) {
      String sql =
          "SELECT count(*) FROM (SELECT 1 FROM turn_metadata WHERE project = ? AND key = ? AND value = ? LIMIT ?) AS few";
      byCount.put(
          Objects.requireNonNull(
              database.number(sql, project, pair.getKey(), pair.getValue(), COMMON)),
          pair.getKey());
    }
    return byCount.firstEntry().getValue();
  }

  private Page.@Nullable Place place(@Nullable String id) throws SQLException {
    String sql = "SELECT position, id FROM sessions WHERE project = ? AND id = ?";
    return id == null
        ? null
        : NotStored.unlessNull(database.first(sql, Columns::place, project, id), "session", id);
  }

  public StoredSession get(String id) throws SQLException {
    String sql = "SELECT ref FROM sessions WHERE project = ? AND id = ? AND turns > 0";
    return read(NotStored.unlessNull(database.number(sql, project, id), "session", id));
  }

  /**
   * Also of a session whose turns have moved away, so that a reader who had listed it finds it
   * empty.
   */
  long ref(String id) throws SQLException {
    String sql = "SELECT ref FROM sessions WHERE project = ? AND id = ?";
    return NotStored.unlessNull(database.number(sql, project, id), "session", id);
  }

  StoredSession read(long ref) throws SQLException {
    Summary first = turn(SessionRows.FIRST_TURN, ref);
    Summary latest = turn(" WHERE session = ?" + LATEST, ref);
    String model = model(ref, first.agentId());
    Map<String, String> metadata = new TreeMap<>();
    database.forEach(
        "SELECT key, value FROM metadata WHERE session = ? ORDER BY key IN (?, ?, ?), key LIMIT ?",
        row -> metadata.put(row.getString(1), row.getString(2)),
        ref,
        Metadata.RELEASE,
        Metadata.ENVIRONMENT,
        Metadata.ENVIRONMENT_NAME,
        Facts.MAX_METADATA);
    List<Score> scores = ScoreRows.ofSession(database, project, first.sessionId());
    return Objects.requireNonNull(
        database.first(
            ROW,
            row ->
                new StoredSession(
                    row.getString("id"),
                    row.getLong("start_nanos"),
                    row.getLong("end_nanos"),
                    row.getLong("turns"),
                    row.getLong("open") > 0,
                    Columns.figures(row),
                    Columns.usage(row),
                    Columns.cost(row),
                    first,
                    latest,
                    model,
                    metadata,
                    scores),
            ref));
  }

  private Summary turn(String which, long session) throws SQLException {
    return Objects.requireNonNull(database.first(Columns.TURNS + which, Columns::turn, session))
        .summary();
  }

  private @Nullable String model(long session, String agentId) throws SQLException {
    String sql = "SELECT model FROM turns WHERE session = ?1 AND model IS NOT NULL";
    return database.first(
        "SELECT coalesce((%1$s AND agent_id = ?2%2$s), (%1$s%2$s))".formatted(sql, LATEST),
        row -> row.getString(1),
        session,
        agentId);
  }
}
