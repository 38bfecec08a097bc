package dev.turngate.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds sessions by their turns, the latest first. */
public final class Search {
  /** A page ends after at least this many turns, however few sessions they belong to. */
  private static final int MAX_TURNS = 10_000;

  private static final int RECENT_TURNS = 1000;

  /** A session, and its latest turn that matches. */
  public record Match(StoredSession session, StoredTurn turn) {}

  /** {@code next} is null on the last page. A session with many matches may be on several. */
  public record Found(List<Match> matches, @Nullable Long next) {}

  private record Hit(long ref, long session, String project) {}

  private final Database database;
  private final String project;
  private final Sessions sessions;

  Search(Database database, String project, Sessions sessions) {
    this.database = database;
    this.project = project;
    this.sessions = sessions;
  }

  /** {@code after} is the cursor of the page before. */
  public Found find(TurnFilter filter, long after, int limit) throws SQLException {
    var hitsOfFilter = new Matches(database, project, filter);
    String sql =
        "SELECT hit.rowid, session, project FROM (%s) AS hit %s turns ON ref = hit.rowid ORDER BY 1 DESC"
            .formatted(hitsOfFilter.sql, database.engine.orderedJoin());
    Map<Long, Long> latest = new LinkedHashMap<>();
    long before = Math.min(after, TurnRows.firstRefAt(filter.untilMillis()));
    boolean full = false;
    boolean more = true;
    for (int seen = 0, asked = 2 * limit;
        more && !full && seen < MAX_TURNS;
        seen += asked, asked *= 2) {
      List<Hit> hits =
          database.list(
              sql,
              row -> new Hit(row.getLong(1), row.getLong(2), row.getString(3)),
              hitsOfFilter.parameters(TurnRows.firstRefAt(filter.fromMillis()), before, asked));
      for (Hit hit : hits) {
        full |= latest.size() == limit && !latest.containsKey(hit.session());
        before = full ? before : hit.ref();
        if (!full && hit.project().equals(project)) { // Tags are digests, so it is checked again.
          latest.putIfAbsent(hit.session(), hit.ref());
        }
      }
      more = full || hits.size() == asked;
    }
    var matches = new ArrayList<Match>();
    for (var found : latest.entrySet()) {
      StoredTurn turn =
          database.first(Columns.TURNS + " WHERE ref = ?", Columns::turn, found.getValue());
      matches.add(
          new Match(
              sessions.read(found.getKey()),
              ScoreRows.with(database, Objects.requireNonNull(turn))));
    }
    return new Found(matches, more ? before : null);
  }

  /** The models of the latest turns, to choose from. */
  public List<String> models() throws SQLException {
    return recent("model");
  }

  /** This is the same for their root agents. */
  public List<String> agents() throws SQLException {
    return recent("agent_id");
  }

  /** This is the same for the keys of their metadata. */
  public Set<String> metadataKeys() throws SQLException {
    Set<String> keys = new TreeSet<>();
    recent("metadata").forEach(json -> keys.addAll(Columns.metadata(json).keySet()));
    return keys;
  }

  private List<String> recent(String column) throws SQLException {
    String sql =
        "SELECT DISTINCT %1$s FROM turns WHERE %3$s = ?5 AND %1$s IS NOT NULL AND ref IN (%2$s) ORDER BY 1";
    return database.list(
        sql.formatted(column, database.engine.matches(), database.engine.unindexed("project")),
        row -> row.getString(1),
        database.engine.query(List.of(ofProject())),
        0,
        Long.MAX_VALUE,
        RECENT_TURNS,
        project);
  }

  private String ofProject() {
    return new Terms().project(project).list().get(0);
  }
}
