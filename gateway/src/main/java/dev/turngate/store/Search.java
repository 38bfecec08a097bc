package dev.turngate.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds sessions by their turns, the latest first. */
public final class Search {
  /** A page ends after this many turns, however few sessions they belong to. */
  private static final int MAX_TURNS = 20_000;

  private static final int MAX_WORDS = 32;
  private static final int MIN_PREFIX_CHARS = 3;
  private static final int RECENT_TURNS = 1000;

  /**
   * What one turn must meet, all of it.
   *
   * @param untilMillis like {@code fromMillis} for its start, but exclusive
   * @param after the cursor of the page before
   */
  public record Query(
      @Nullable String words,
      @Nullable String model,
      @Nullable String agent,
      @Nullable String outcome,
      long fromMillis,
      long untilMillis,
      long after,
      int limit) {}

  /** A session, and its latest turn that matches. */
  public record Match(StoredSession session, StoredTurn turn) {}

  /** {@code next} is null on the last page. A session with many matches may be on several. */
  public record Found(List<Match> matches, @Nullable Long next) {}

  private final Database database;
  private final String project;
  private final Sessions sessions;

  Search(Database database, String project, Sessions sessions) {
    this.database = database;
    this.project = project;
    this.sessions = sessions;
  }

  public Found find(Query query) throws SQLException {
    // Tags are digests, so the project is checked again.
    String sql =
        """
        SELECT ref, session FROM search CROSS JOIN turns ON ref = search.rowid
        WHERE search MATCH ? AND search.rowid >= ? AND search.rowid < ? AND project = ?
        ORDER BY search.rowid DESC
        """;
    Map<Long, Long> latest = new LinkedHashMap<>();
    long[] seen = {0, 0}; // How many turns, and the last.
    boolean more =
        database.scan(
            sql,
            row -> {
              if (seen[0]++ == MAX_TURNS
                  || (latest.size() == query.limit() && !latest.containsKey(row.getLong(2)))) {
                return false;
              }
              seen[1] = row.getLong(1);
              latest.putIfAbsent(row.getLong(2), seen[1]);
              return true;
            },
            expression(query),
            TurnRows.firstRefAt(query.fromMillis()),
            Math.min(query.after(), TurnRows.firstRefAt(query.untilMillis())),
            project);
    var matches = new ArrayList<Match>();
    for (var found : latest.entrySet()) {
      StoredTurn turn =
          database.first(Columns.TURNS + " WHERE ref = ?", Columns::turn, found.getValue());
      matches.add(new Match(sessions.read(found.getKey()), Objects.requireNonNull(turn)));
    }
    return new Found(matches, more ? seen[1] : null);
  }

  private String expression(Query query) throws SQLException {
    var tags = new Terms().project(project);
    Optional.ofNullable(query.model()).ifPresent(tags::model);
    Optional.ofNullable(query.agent()).ifPresent(tags::agent);
    Optional.ofNullable(query.outcome()).ifPresent(tags::outcome);
    var terms =
        new ArrayList<>(
            new Terms().words(query.words()).quoted().stream().limit(MAX_WORDS).toList());
    int last = terms.size() - 1;
    // A word that no turn has is probably still being typed. Prefixes are too slow to try always.
    if (last >= 0
        && terms.get(last).length() >= MIN_PREFIX_CHARS + 2
        && !isKnown(terms.get(last))) {
      terms.set(last, terms.get(last) + "*");
    }
    terms.addAll(tags.quoted());
    return String.join(" ", terms);
  }

  private boolean isKnown(String term) throws SQLException {
    return database.number(
            "SELECT 1 FROM search WHERE search MATCH ? LIMIT 1", term + " " + ofProject())
        != null;
  }

  /** The models of the latest turns, to choose from. */
  public List<String> models() throws SQLException {
    return recent("model");
  }

  /** The same for their root agents. */
  public List<String> agents() throws SQLException {
    return recent("agent_id");
  }

  private List<String> recent(String column) throws SQLException {
    String sql =
        """
        SELECT DISTINCT %1$s FROM turns WHERE +project = ? AND %1$s NOT NULL AND ref IN (
          SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC LIMIT ?)
        ORDER BY 1
        """;
    return database.list(
        sql.formatted(column), row -> row.getString(1), project, ofProject(), RECENT_TURNS);
  }

  private String ofProject() {
    return new Terms().project(project).quoted().get(0);
  }
}
