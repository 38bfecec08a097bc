package dev.turngate.store;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.turngate.search.Query;
import dev.turngate.search.Tag;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds sessions by their turns. A session that the words are an exact id in comes first, then the
 * latest.
 */
public final class Search {
  /** A page ends after at least this many turns, however few sessions they belong to. */
  private static final int MAX_TURNS = 10_000;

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
    Found<TurnSearch.Hit> exact =
        filter.words().isEmpty()
            ? new Found<>(List.of(), null)
            : latest(search(id(), List.of()), Long.MAX_VALUE, limit, Set.of());
    var matches =
        new ArrayList<>(describe(after == Long.MAX_VALUE ? exact.matches() : List.of(), id()));
    Query words = Query.parse(filter.words());
    Set<Long> listed =
        exact.matches().stream().map(TurnSearch.Hit::session).collect(Collectors.toSet());
    Found<TurnSearch.Hit> others =
        latest(
            search(words, List.of()), Math.min(after, BEFORE_ALL), limit - matches.size(), listed);
    matches.addAll(describe(others.matches(), words));
    // An upgrade indexes the latest turns first, so a full page is whole before it has finished.
    Backfill.requireDone(
        database, others.next() == null ? filter.fromMillis() : TurnRows.millisOf(others.next()));
    return new Found<>(matches, others.next());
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

  /** Returns the latest hit of each session that is not skipped. */
  private static Found<TurnSearch.Hit> latest(
      TurnSearch search, long after, int limit, Set<Long> skipped) throws SQLException {
    Map<Long, TurnSearch.Hit> latest = new LinkedHashMap<>();
    long before = after;
    boolean more = true;
    for (int seen = 0, asked = limit + limit / 2 + 1;
        more && seen < MAX_TURNS;
        seen += asked, asked *= 2) {
      List<TurnSearch.Hit> hits = search.before(before, asked);
      for (TurnSearch.Hit hit : hits) {
        if (hit.isWanted()
            && !skipped.contains(hit.session())
            && !latest.containsKey(hit.session())) {
          if (latest.size() == limit) {
            return new Found<>(List.copyOf(latest.values()), before);
          }
          latest.put(hit.session(), hit);
        }
        before = hit.ref();
      }
      more = hits.size() == asked;
    }
    return new Found<>(List.copyOf(latest.values()), more ? before : null);
  }

  private List<Match> describe(List<TurnSearch.Hit> hits, Query words) throws SQLException {
    if (hits.isEmpty()) {
      return List.of();
    }
    var found = new ArrayList<StoredSession>();
    for (TurnSearch.Hit hit : hits) {
      found.add(sessions.read(hit.session()));
    }
    TurnSearch within = search(words, List.of());
    boolean matchesAll = filter.isOnlyTime() && !within.isBoundInTime();
    Multiset<Long> counts = matchesAll ? HashMultiset.create() : count(found, words);
    var matches = new ArrayList<Match>();
    for (int i = 0; i < hits.size(); i++) {
      TurnSearch.Hit hit = hits.get(i);
      StoredTurn turn = ScoreRows.with(database, new TurnRows(database).get(hit.ref()).turn());
      matches.add(
          new Match(
              found.get(i),
              turn,
              within.stepOf(hit.ref()),
              matchesAll ? found.get(i).turns() : Math.max(1, counts.count(hit.session()))));
    }
    return matches;
  }

  /**
   * Returns the ref of each session of several turns as often as it has matching ones, up to the
   * limit.
   */
  private Multiset<Long> count(List<StoredSession> found, Query words) throws SQLException {
    var hits = new ArrayList<TurnSearch.Hit>();
    var small = new ArrayList<String>();
    for (StoredSession session : found) {
      if (session.turns() > MAX_COUNTED) {
        hits.addAll(search(words, List.of(session.id())).before(Long.MAX_VALUE, MAX_COUNTED));
      } else if (session.turns() > 1) {
        small.add(session.id());
      }
    }
    if (!small.isEmpty()) {
      hits.addAll(search(words, small).before(Long.MAX_VALUE, MAX_COUNTED * small.size()));
    }
    return HashMultiset.create(
        hits.stream().filter(TurnSearch.Hit::isWanted).map(TurnSearch.Hit::session).toList());
  }
}
