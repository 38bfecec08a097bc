package dev.turngate.store;

import dev.turngate.search.Query;
import dev.turngate.search.Tag;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The query for the turns that meet a filter, whatever their time. It yields their refs as {@code
 * rowid}, the greatest first.
 */
final class Matches {
  final String sql;
  private final String project;

  /** The parameters from ?5 on. The first four are those of {@link TextIndex#matches}. */
  private final List<Object> more = new ArrayList<>();

  private final String expression;

  /** {@code words} stands in place of the filter's own. */
  Matches(Database database, String project, TurnFilter filter, Query words) throws SQLException {
    this.project = project;
    TextIndex index = database.index;
    Query query = words.and(filter.tags());
    // The project's tag is in so many rows that it would take a third of a search's time.
    boolean needsProject = query.clauses().isEmpty() || hasOtherProjects(database);
    expression =
        index.expression(
            database, (needsProject ? query.and(Tag.PROJECT.of(project)) : query).clauses());
    var phrases = new StringBuilder();
    for (List<String> phrase : query.phrases()) {
      phrases.append(
          phrase.stream()
              .map(this::parameter)
              .map(index::holds)
              .collect(Collectors.joining(" OR ", " AND (", ")")));
    }
    String indexed = index.matches(phrases.toString());
    var sets = new ArrayList<String>();
    filter
        .metadata()
        .forEach(
            (key, value) ->
                sets.add(
                    turnsIn(
                        "turn_metadata",
                        "key = " + parameter(key) + " AND value = " + parameter(value))));
    ScoreCondition score = filter.score();
    if (score != null) {
      sets.add(
          turnsIn(
              "scores",
              "name = "
                  + parameter(score.name())
                  + (score.operator() == null
                      ? ""
                      : " AND %s %s %s"
                          .formatted(
                              score.operand() instanceof Double ? "value" : "label",
                              score.operator(),
                              parameter(score.operand())))));
    }
    if (!sets.isEmpty() && !query.equals(Query.ALL)) {
      sets.add(
          "SELECT rowid FROM ("
              + indexed.replace("LIMIT ?4", "LIMIT " + parameter(Long.MAX_VALUE))
              + ") AS indexed");
    }
    sql = sets.isEmpty() ? indexed : String.join(" INTERSECT ", sets) + " ORDER BY 1 DESC LIMIT ?4";
  }

  private boolean hasOtherProjects(Database database) throws SQLException {
    return database.number(
            "SELECT 1 WHERE (SELECT min(project) FROM sessions) <> ?1 OR (SELECT max(project) FROM sessions) <> ?1",
            project)
        != null;
  }

  private String turnsIn(String table, String condition) {
    return "SELECT DISTINCT turn AS rowid FROM %s WHERE project = %s AND %s AND turn >= ?2 AND turn < ?3"
        .formatted(table, parameter(project), condition);
  }

  private String parameter(Object value) {
    more.add(value);
    return "?" + (4 + more.size());
  }

  Object[] parameters(long fromRef, long beforeRef, int limit) {
    return Stream.concat(Stream.of(expression, fromRef, beforeRef, limit), more.stream()).toArray();
  }
}
