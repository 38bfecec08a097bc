package dev.turngate.store;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.turngate.search.Query;
import dev.turngate.search.Tag;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds sessions by their turns. A session that the words are an exact id in comes first, then the
 * latest.
 */
public final class Search {

  private static final int MAX_COUNTED = 200;

  /** No ref is as great as this, and the cursor of a page that had only exact ids is. */
  private static final long BEFORE_ALL = 999_999_999_999_999_999L;

  /**
   * A session, and its latest turn that matches.
   *
   * @param spanId the step that matches, or 0 if the turn itself does
   * @param turns how many of the session's turns match. Under a filter, counting stops at {@link
   *     #MAX_COUNTED}
   */
  public record Match(StoredSession session, StoredTurn turn, long spanId, long turns) {}

  /** {@code next} is null on the last page. */
  public record Found<T>(List<T> matches, @Nullable Long next) {}

  /** A turn, or one of its steps if {@code spanId} is not 0. */
  public record Place(String turnId, long spanId) {}

  private final Database database;
  private final String project;
  private final Sessions sessions;
  private final TurnFilter filter;

  Search(Database database, String project, Sessions sessions, TurnFilter filter) {
    this.database = database;
    this.project = project;
    this.sessions = sessions;
    this.filter = filter;
  }

  /**
   * {@code after} is the cursor of the page before. A session with many matches may be on several
   * pages.
   */
  public Found<Match> sessions(long after, int limit) throws SQLException {
    var exact = new LatestHits(BEFORE_ALL, limit, Set.of());
    if (!filter.words().isEmpty()) {
      exact.fill(search(id(), List.of()));
    }
    var matches = new ArrayList<Match>(after == Long.MAX_VALUE ? describe(exact, id()) : List.of());
    Query words = Query.parse(filter.words());
    var others =
        new LatestHits(Math.min(after, BEFORE_ALL), limit - matches.size(), exact.sessions())
            .fill(search(words, List.of()));
    matches.addAll(describe(others, words));
    // An upgrade indexes the latest turns first, so a full page is whole before it has finished.
    Long next = others.next();
    Backfill.requireDone(database, next == null ? filter.fromMillis() : TurnRows.millisOf(next));
    return new Found<>(matches, next);
  }

  /** Returns the turns of one session that match, the latest first. */
  public Found<Place> turns(String sessionId, long after, int limit) throws SQLException {
    long session = sessions.ref(sessionId);
    Backfill.requireDone(database, filter.fromMillis());
    TurnSearch search = search(id(), List.of(sessionId));
    if (filter.words().isEmpty() || search.before(Long.MAX_VALUE, 1).isEmpty()) {
      search = search(Query.parse(filter.words()), List.of(sessionId));
    }
    List<TurnSearch.Hit> hits = search.before(after, limit);
    var places = new ArrayList<Place>();
    for (TurnSearch.Hit hit : hits) {
      if (hit.isWanted() && hit.session() == session) {
        places.add(new Place(hit.turnId(), search.stepOf(hit.ref())));
      }
    }
    return new Found<>(places, hits.size() < limit ? null : hits.get(limit - 1).ref());
  }

  private Query id() {
    return Query.ALL.andAny(Tag.ofAnyId(filter.words()));
  }

  private TurnSearch search(Query words, List<String> sessionIds) throws SQLException {
    return new TurnSearch(database, project, filter, words, sessionIds);
  }

  private List<Match> describe(LatestHits page, Query words) throws SQLException {
    List<TurnSearch.Hit> hits = page.hits();
    if (hits.isEmpty()) {
      return List.of();
    }
    var found = new ArrayList<StoredSession>();
    for (TurnSearch.Hit hit : hits) {
      found.add(sessions.read(hit.session()));
    }
    TurnSearch within = search(words, List.of());
    boolean matchesAll = filter.isOnlyTime() && !within.isBoundInTime();
    Multiset<Long> counts = matchesAll ? HashMultiset.create() : count(page, found, words);
    var matches = new ArrayList<Match>();
    for (int i = 0; i < hits.size(); i++) {
      TurnSearch.Hit hit = hits.get(i);
      StoredTurn turn = ScoreRows.with(database, new TurnRows(database).get(hit.ref()).turn());
      matches.add(
          new Match(
              found.get(i),
              turn,
              within.stepOf(hit.ref()),
              matchesAll
                  ? found.get(i).turns()
                  : Math.min(MAX_COUNTED, counts.count(hit.session()))));
    }
    return matches;
  }

  /**
   * Returns the ref of each session as often as it has matching turns, or at least up to the limit.
   */
  private Multiset<Long> count(LatestHits page, List<StoredSession> found, Query words)
      throws SQLException {
    Multiset<Long> counts = page.counts();
    var small = new ArrayList<String>();
    List<TurnSearch.Hit> hits = page.hits();
    for (int i = 0; i < found.size(); i++) {
      StoredSession session = found.get(i);
      if (session.turns() > MAX_COUNTED) {
        countOutside(page, words, List.of(session.id()), counts);
      } else if (session.turns() > counts.count(hits.get(i).session())) {
        small.add(session.id());
      }
    }
    if (!small.isEmpty()) {
      countOutside(page, words, small, counts);
    }
    return counts;
  }

  /** Adds the hits that these sessions have on the pages before and after. */
  private void countOutside(
      LatestHits page, Query words, List<String> sessionIds, Multiset<Long> counts)
      throws SQLException {
    TurnSearch search = search(words, sessionIds);
    int limit = MAX_COUNTED * sessionIds.size();
    Predicate<TurnSearch.Hit> count = hit -> !hit.isWanted() || counts.add(hit.session());
    if (page.after < BEFORE_ALL) {
      search.visit(page.after, Long.MAX_VALUE, limit, count);
    }
    Long next = page.next();
    if (next != null) {
      search.visit(0, next, limit, count);
    }
  }
}
