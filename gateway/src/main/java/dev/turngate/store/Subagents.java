package dev.turngate.store;

import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Usage;
import dev.turngate.turn.Outcome;
import dev.turngate.turn.Step;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Reads one session's subagents and their turns. */
public final class Subagents {
  private static final String JOINED =
      " FROM turns %s subagent_turns AS run ON run.turn = turns.ref WHERE session = ?";

  private static final String SUBAGENTS =
      """
      SELECT * FROM (
        SELECT min(start_nanos) AS position, subagent_id AS id, min(first_name) AS name,
          min(first_parent) AS parent_agent_id, max(end_nanos) AS last_nanos, min(last_outcome) AS last_outcome,
          count(*) AS turns, sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens,
          sum(cache_read_tokens) AS cache_read_tokens, sum(cache_write_tokens) AS cache_write_tokens,
          sum(reasoning_tokens) AS reasoning_tokens, sum(cost) AS cost, max(cost_partial) AS cost_partial
        FROM (
          SELECT run.*, first_value(name) OVER earliest AS first_name,
            first_value(parent_agent_id) OVER earliest AS first_parent,
            first_value(run.outcome) OVER latest AS last_outcome
          %s WINDOW earliest AS (PARTITION BY subagent_id ORDER BY run.start_nanos, span_id),
            latest AS (PARTITION BY subagent_id ORDER BY run.end_nanos DESC, span_id)) AS runs
        GROUP BY subagent_id) AS subagents
      WHERE
      """;

  private final Database database;
  private final long session;

  Subagents(Database database, long session) {
    this.database = database;
    this.session = session;
  }

  /** Replaces nothing: the turn's earlier rows must be gone. */
  static void write(Database database, long turn, List<Step> steps) throws SQLException {
    for (Step step : steps) {
      if (step.isSubagent()) {
        Usage usage = step.usage();
        database.append(
            "subagent_turns",
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            turn,
            step.id(),
            step.agentId(),
            step.get(Fact.AGENT_NAME),
            Objects.requireNonNull(step.parentAgent()).agentId(),
            step.outcome().label(),
            step.get(Fact.ERROR),
            step.facts.startNanos(),
            step.facts.endNanos(),
            Usage.orNull(usage.input()),
            Usage.orNull(usage.output()),
            Usage.orNull(usage.cacheRead()),
            Usage.orNull(usage.cacheWrite()),
            Usage.orNull(usage.reasoning()),
            Usage.orNull(step.cost().nanos()),
            step.cost().partial());
      }
    }
  }

  public Page<StoredSubagent> list(Page.Query query) throws SQLException {
    StoredSubagent last = query.after() == null ? null : get(query.after());
    var parameters = new ArrayList<Object>(List.of(session));
    parameters.addAll(
        query.bounds(last == null ? null : new Page.Place(last.startNanos(), last.id())));
    return query.cut(
        database.list(
            subagents() + "true" + query.sql("id"), Subagents::subagent, parameters.toArray()));
  }

  public StoredSubagent get(String id) throws SQLException {
    return NotStored.unlessNull(
        database.first(subagents() + "id = ?", Subagents::subagent, session, id), "subagent", id);
  }

  private static StoredSubagent subagent(ResultSet row) throws SQLException {
    return new StoredSubagent(
        row.getString("id"),
        row.getString("name"),
        row.getString("parent_agent_id"),
        Outcome.ofLabel(row.getString("last_outcome")),
        row.getLong("position"),
        row.getLong("last_nanos"),
        row.getLong("turns"),
        Columns.usage(row),
        Columns.cost(row));
  }

  public Page<StoredSubagent.Run> turns(String subagentId, Page.Query query) throws SQLException {
    StoredSubagent.Run last = query.after() == null ? null : turn(subagentId, query.after());
    var parameters = new ArrayList<Object>(List.of(session, subagentId));
    parameters.addAll(
        query.bounds(last == null ? null : new Page.Place(last.startNanos(), last.id())));
    var runs = database.list(runs() + "true" + query.sql("id"), this::run, parameters.toArray());
    if (runs.isEmpty() && last == null) {
      throw new NotStored("subagent", subagentId);
    }
    return query.cut(runs);
  }

  public StoredSubagent.Run turn(String subagentId, String id) throws SQLException {
    return NotStored.unlessNull(
        database.first(runs() + "id = ?", this::run, session, subagentId, id), "turn", id);
  }

  private String subagents() {
    return SUBAGENTS.formatted(joined());
  }

  private String joined() {
    return JOINED.formatted(database.engine.orderedJoin());
  }

  private String runs() {
    return "SELECT * FROM (SELECT run.start_nanos AS position, %s AS id, run.* %s AND subagent_id = ?) AS runs WHERE "
        .formatted(database.engine.runId(), joined());
  }

  private StoredSubagent.Run run(ResultSet row) throws SQLException {
    StoredTurn within =
        database.first(Columns.TURNS + " WHERE ref = ?", Columns::turn, row.getLong("turn"));
    return new StoredSubagent.Run(
        Objects.requireNonNull(within),
        row.getString("subagent_id"),
        row.getLong("span_id"),
        Outcome.ofLabel(row.getString("outcome")),
        row.getString("error"),
        row.getLong("start_nanos"),
        row.getLong("end_nanos"),
        Columns.usage(row),
        Columns.cost(row));
  }
}
