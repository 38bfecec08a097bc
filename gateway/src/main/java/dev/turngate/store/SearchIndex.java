package dev.turngate.store;

import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import dev.turngate.turn.Step;
import dev.turngate.turn.Summary;
import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnKey;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Writes the search index. FTS5 is fast only with rows in order and nothing between them, so they
 * wait for {@link #flush}.
 */
final class SearchIndex {
  private final Database database;
  private final Set<Long> outdated = new TreeSet<>();
  private final Map<Long, String> waiting = new TreeMap<>();

  SearchIndex(Database database) {
    this.database = database;
  }

  void add(long ref, TurnKey key, Turn turn, boolean open, Gist gist) {
    Summary summary = turn.summary();
    var terms =
        new Terms()
            .project(key.project())
            .outcome(StoredTurn.outcome(open, summary))
            .agent(summary.agentId());
    Set<String> names = new HashSet<>(List.of(summary.agentId()));
    Set<String> models = new HashSet<>();
    Set<String> agents = new HashSet<>();
    for (Step step : turn.steps()) {
      if (step.type() == SpanType.AGENT) {
        agents.add(step.agentId());
        names.add(step.get(Fact.AGENT_NAME));
      } else if (step.type() == SpanType.TOOL) {
        names.add(step.get(Fact.TOOL_NAME));
        names.add(step.get(Fact.MCP_SERVER));
      }
      if (step.type() != SpanType.OTHER && step.get(Fact.MODEL) != null) {
        models.add(step.get(Fact.MODEL));
      }
    }
    models.forEach(terms::model);
    agents.forEach(id -> terms.agent(id).words(id));
    names.forEach(terms::words);
    terms.words(summary.sessionId()).words(summary.turnId()).words(key.traceId().hex());
    summary.metadata().values().forEach(terms::words);
    // Words are costly to take out again, and those of an open turn soon will be.
    Gist searched = open ? gist.previews() : gist;
    waiting.put(ref, terms.words(searched.question()).words(searched.answer()).text());
  }

  void remove(long ref) {
    waiting.remove(ref);
    outdated.add(ref);
  }

  void flush() throws SQLException {
    for (long ref : outdated) {
      database.update("DELETE FROM search WHERE rowid = ?", ref);
    }
    for (var turn : waiting.entrySet()) {
      database.update(
          "INSERT INTO search (rowid, terms) VALUES (?, ?)", turn.getKey(), turn.getValue());
    }
  }
}
