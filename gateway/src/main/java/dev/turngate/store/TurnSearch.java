package dev.turngate.store;

import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import dev.turngate.search.Document;
import dev.turngate.search.Query;
import dev.turngate.search.Tag;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Reads the turns that meet one filter and one query, the latest first. */
final class TurnSearch {
  /**
   * Only the turns in the index {@code moved_turns} began further than this from the time in their
   * ref.
   */
  private static final long DRIFT_MILLIS = 1001;

  private static final String MOVED =
      "SELECT min(ref), max(ref) FROM (SELECT ref FROM turns WHERE project = ? AND start_nanos >= ? AND start_nanos < ?"
          + " AND abs(position - start_nanos) > 1000000000) AS moved";

  /** {@code isWanted} is false for a turn that the index could not tell from those that are. */
  record Hit(long ref, long session, String turnId, boolean isWanted) {}

  private final Database database;
  private final String project;
  private final TurnFilter filter;
  private final Query words;
  private final long fromNanos;
  private final long untilNanos;
  private long fromRef;
  private long untilRef;
  private final Matches matches;

  /**
   * {@code words} stands in place of the filter's own. Session ids narrow the search, unless there
   * are none.
   */
  TurnSearch(
      Database database, String project, TurnFilter filter, Query words, List<String> sessionIds)
      throws SQLException {
    this.database = database;
    this.project = project;
    this.filter = filter;
    this.words = words;
    matches =
        new Matches(
            database,
            project,
            filter,
            sessionIds.isEmpty()
                ? words
                : database
                    .index
                    .forFewRows(database, words)
                    .andAny(Lists.transform(sessionIds, Tag.SESSION::of)));
    fromNanos = TimeUnit.MILLISECONDS.toNanos(filter.fromMillis());
    untilNanos = TimeUnit.MILLISECONDS.toNanos(filter.untilMillis());
    fromRef = TurnRows.firstRefAt(filter.fromMillis() - DRIFT_MILLIS);
    untilRef = TurnRows.firstRefAt(LongMath.saturatedAdd(filter.untilMillis(), DRIFT_MILLIS));
    if (isBoundInTime()) {
      database.forEach(
          MOVED,
          row -> {
            if (row.getObject(1) != null) {
              fromRef = Math.min(fromRef, row.getLong(1));
              untilRef = Math.max(untilRef, row.getLong(2) + 1);
            }
          },
          project,
          fromNanos,
          untilNanos);
    }
  }

  boolean isBoundInTime() {
    return fromNanos > 0 || untilNanos < Long.MAX_VALUE;
  }

  /** Returns up to so many turns before a ref. */
  List<Hit> before(long ref, int limit) throws SQLException {
    var hits = new ArrayList<Hit>();
    visit(0, ref, limit, hits::add);
    return hits;
  }

  /**
   * Visits up to so many turns from one ref up to another, until the visitor returns false. It
   * returns false then too. Tags are digests, so the project is checked again.
   */
  boolean visit(long from, long before, int limit, Predicate<Hit> visitor) throws SQLException {
    return database.forEachWhile(
        "SELECT hit.rowid, session, id, project, start_nanos FROM (%s) AS hit %s turns ON ref = hit.rowid ORDER BY 1 DESC"
            .formatted(matches.sql, database.engine.orderedJoin()),
        row ->
            visitor.test(
                new Hit(
                    row.getLong(1),
                    row.getLong(2),
                    row.getString(3),
                    row.getString(4).equals(project)
                        && row.getLong(5) >= fromNanos
                        && (row.getLong(5) < untilNanos || untilNanos == Long.MAX_VALUE))),
        matches.parameters(Math.max(from, fromRef), Math.min(before, untilRef), limit));
  }

  /**
   * Returns the id of the step that best explains why a turn was found, or 0 for the turn itself.
   */
  long stepOf(long ref) throws SQLException {
    Document document =
        words.and(filter.ofStep()).equals(Query.ALL)
            ? null
            : database.index.document(database, ref);
    return document == null ? 0 : document.bestStep(words, filter.ofStep());
  }
}
