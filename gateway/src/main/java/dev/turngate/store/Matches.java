package dev.turngate.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The query for the turns that meet a filter, whatever their time. It yields their refs as {@code
 * rowid}, the greatest first.
 */
final class Matches {
  private static final int MAX_WORDS = 32;
  private static final int MIN_PREFIX_CHARS = 3;

  final String sql;
  private final Database database;
  private final String project;

  /** The parameters from ?5 on. The first four are those of {@link Engine#matches}. */
  private final List<Object> more = new ArrayList<>();

  private final String expression;

  Matches(Database database, String project, TurnFilter filter) throws SQLException {
    this.database = database;
    this.project = project;
    expression = expression(filter);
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
    if (!sets.isEmpty() && filter.needsIndex()) {
      sets.add(
          "SELECT rowid FROM ("
              + database.engine.matches().replace("?4", parameter(Long.MAX_VALUE))
              + ") AS indexed");
    }
    sql =
        sets.isEmpty()
            ? database.engine.matches()
            : String.join(" INTERSECT ", sets) + " ORDER BY 1 DESC LIMIT ?4";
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

  private String expression(TurnFilter filter) throws SQLException {
    var tags = new Terms().project(project);
    Optional.ofNullable(filter.model()).ifPresent(tags::model);
    Optional.ofNullable(filter.agent()).ifPresent(tags::agent);
    Optional.ofNullable(filter.outcome()).ifPresent(tags::outcome);
    Optional.ofNullable(filter.tool()).ifPresent(tags::tool);
    Optional.ofNullable(filter.server()).ifPresent(tags::server);
    if (filter.looped()) {
      tags.looped();
    }
    var terms =
        new ArrayList<>(
            new Terms().words(filter.words()).list().stream().limit(MAX_WORDS).toList());
    int last = terms.size() - 1;
    // A word that no turn has is probably still being typed. Prefixes are too slow to try always.
    if (last >= 0
        && terms.get(last).length() >= MIN_PREFIX_CHARS
        && latestWith(database, new Terms().project(project).exact(terms.get(last))) == null) {
      terms.set(last, terms.get(last) + "*");
    }
    terms.addAll(tags.list());
    return database.engine.query(terms);
  }

  /** Returns the ref of the latest turn that has all these terms, if any has. */
  static @Nullable Long latestWith(Database database, Terms terms) throws SQLException {
    return database.number(
        database.engine.matches(), database.engine.query(terms.list()), 0, Long.MAX_VALUE, 1);
  }
}
