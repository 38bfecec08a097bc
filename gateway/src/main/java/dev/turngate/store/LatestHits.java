package dev.turngate.store;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One page of a search: the latest hit of each session, and how many hits each had on the way. */
final class LatestHits {
  /** A page ends after at least this many turns, however few sessions they belong to. */
  private static final int MAX_TURNS = 10_000;

  /** The page begins before this ref. */
  final long after;

  private final int limit;
  private final Set<Long> skipped;
  private final Map<Long, TurnSearch.Hit> latest = new LinkedHashMap<>();
  private final Multiset<Long> counts = HashMultiset.create();
  private long reached;
  private int seen;
  private boolean hasMore;

  /** Makes an empty page, for so many sessions other than the skipped ones. */
  LatestHits(long after, int limit, Set<Long> skipped) {
    this.after = after;
    this.limit = limit;
    this.skipped = skipped;
    reached = after;
  }

  LatestHits fill(TurnSearch search) throws SQLException {
    hasMore = true;
    for (int asked = 2 * limit + 1; hasMore && seen < MAX_TURNS; asked *= 2) {
      int expected = seen + asked;
      if (!search.visit(0, reached, asked, this::add)) {
        break;
      }
      hasMore = seen == expected;
    }
    return this;
  }

  /** Returns false if the hit begins the next page. */
  private boolean add(TurnSearch.Hit hit) {
    if (hit.isWanted() && !skipped.contains(hit.session())) {
      if (latest.size() == limit && !latest.containsKey(hit.session())) {
        return false;
      }
      latest.putIfAbsent(hit.session(), hit);
      counts.add(hit.session());
    }
    reached = hit.ref();
    seen++;
    return true;
  }

  List<TurnSearch.Hit> hits() {
    return List.copyOf(latest.values());
  }

  Set<Long> sessions() {
    return latest.keySet();
  }

  /** Returns each session's ref as often as it has hits within this page. */
  Multiset<Long> counts() {
    return HashMultiset.create(counts);
  }

  /** Returns the ref that the next page begins before, or null on the last page. */
  @Nullable Long next() {
    return hasMore ? reached : null;
  }
}
