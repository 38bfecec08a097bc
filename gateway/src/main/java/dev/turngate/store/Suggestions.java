package dev.turngate.store;

import com.google.common.collect.ObjectArrays;
import dev.turngate.search.Query;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The names that a project has used lately, for filters to offer. */
public final class Suggestions {
  private static final int RECENT_TURNS = 1000;
  private static final int RECENT_SUMS = 5000;

  private final Database database;
  private final String project;

  Suggestions(Database database, String project) {
    this.database = database;
    this.project = project;
  }

  public List<String> models() throws SQLException {
    return ofRecentTurns("model");
  }

  public List<String> rootAgentIds() throws SQLException {
    return ofRecentTurns("agent_id");
  }

  /** Returns the root agents as the list of sessions shows them. */
  public List<String> agentNames() throws SQLException {
    return ofRecentTurns("coalesce(agent_name, agent_id)");
  }

  public Set<String> metadataKeys() throws SQLException {
    Set<String> keys = new TreeSet<>();
    ofRecentTurns("metadata").forEach(json -> keys.addAll(Columns.metadata(json).keySet()));
    return keys;
  }

  /** Returns the tools or MCP servers of the latest hours. */
  public List<String> called(Dimension kind) throws SQLException {
    return database.list(
        "SELECT DISTINCT name FROM (SELECT name FROM rollups WHERE project = ? AND dimension = ? AND minutes = ? ORDER BY minute DESC LIMIT ?) AS recent ORDER BY 1",
        row -> row.getString(1),
        project,
        kind.label(),
        Rollups.HOUR,
        RECENT_SUMS);
  }

  private List<String> ofRecentTurns(String column) throws SQLException {
    var all = new Matches(database, project, TurnFilter.NONE, Query.ALL);
    return database.list(
        "SELECT DISTINCT %1$s FROM turns WHERE %3$s = ?5 AND %1$s IS NOT NULL AND ref IN (%2$s) ORDER BY 1"
            .formatted(column, all.sql, database.engine.unindexed("project")),
        row -> row.getString(1),
        ObjectArrays.concat(all.parameters(0, Long.MAX_VALUE, RECENT_TURNS), project));
  }
}
