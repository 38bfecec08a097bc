package dev.turngate.store;

import com.google.common.collect.Iterables;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Step;
import dev.turngate.turn.Summary;
import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnKey;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Writes the search index. FTS5 is fast only with rows in order and nothing between them, so they
 * wait for {@link #flush}.
 */
final class SearchIndex {
  /** The ids of so many steps fit into a row beside its words. */
  private static final int MAX_STEPS_BY_ID = 5000;

  private final Database database;
  private final Set<Long> outdated = new TreeSet<>();
  private final Set<Long> opened = new HashSet<>();
  private final Map<Long, String> waiting = new TreeMap<>();

  SearchIndex(Database database) {
    this.database = database;
  }

  void add(long ref, TurnKey key, Turn turn, boolean open, QuestionAndAnswer text) {
    Summary summary = turn.summary();
    var terms =
        new Terms()
            .project(key.project())
            .outcome(StoredTurn.outcome(open, summary))
            .agent(summary.agentId());
    Set<String> names = new HashSet<>(List.of(summary.agentId()));
    Set<String> models = new HashSet<>();
    Set<String> agents = new HashSet<>();
    Set<String> tools = new HashSet<>();
    Set<String> servers = new HashSet<>();
    for (Step step : turn.steps()) {
      if (step.type() == SpanType.AGENT) {
        agents.add(step.agentId());
        names.add(step.get(Fact.AGENT_NAME));
      } else if (step.type() == SpanType.TOOL) {
        names.add(step.get(Fact.TOOL_NAME));
        names.add(step.get(Fact.MCP_SERVER));
        tools.add(step.toolName());
        Optional.ofNullable(step.get(Fact.MCP_SERVER)).ifPresent(servers::add);
      }
      if (step.type() == SpanType.GENERATION
          || step.counted().isKnown()
          || (step.type() != SpanType.OTHER && step.get(Fact.MODEL) != null)) {
        models.add(step.countedModel());
      }
    }
    terms.words(summary.sessionId()).words(summary.turnId()).words(key.traceId().hex());
    // Words are costly to take out again, and those of an open turn soon will be.
    QuestionAndAnswer searched = open ? text.previews() : text;
    terms.words(searched.question()).words(searched.answer());
    summary.metadata().values().forEach(terms::words);
    if (summary.figures().get(Figure.LOOPS) > 0) {
      terms.looped();
    }
    models.forEach(terms::model);
    tools.forEach(terms::tool);
    servers.forEach(terms::server);
    agents.forEach(id -> terms.agent(id).words(id));
    names.forEach(terms::words);
    if (open) {
      opened.add(ref);
    } else {
      // A score may name nothing but a span or a response.
      for (Step step : Iterables.limit(turn.steps(), MAX_STEPS_BY_ID)) {
        terms.span(step.id());
        Optional.ofNullable(step.responseId()).ifPresent(terms::response);
      }
    }
    waiting.put(ref, terms.text());
  }

  void remove(long ref) {
    waiting.remove(ref);
    opened.remove(ref);
    outdated.add(ref);
  }

  /**
   * Writes the waiting changes. Unless that is {@code thorough}, removed words may stay in the file
   * for a while.
   */
  void flush(boolean thorough) throws SQLException {
    if (!outdated.isEmpty()) {
      database.engine.unindex(database, outdated, thorough);
    }
    for (boolean open : List.of(false, true)) {
      for (var turn : waiting.entrySet()) {
        if (opened.contains(turn.getKey()) == open) {
          database.engine.index(database, turn.getKey(), turn.getValue(), open);
        }
      }
    }
  }
}
