package dev.turngate.store;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Who watches which session. For any thread. */
final class Watches {
  /** No session has this id. Its watch hears of every turn that closes. */
  static final String ALL = "";

  record Session(String project, String id) {}

  record News(Session session, Change change) {}

  private final Map<Session, Set<Watch>> watches = new HashMap<>();

  synchronized Watch open(Session session) {
    var watch = new Watch(closed -> forget(session, closed));
    watches.computeIfAbsent(session, absent -> new HashSet<>()).add(watch);
    return watch;
  }

  private synchronized void forget(Session session, Watch watch) {
    watches.computeIfPresent(
        session, (key, all) -> all.remove(watch) && all.isEmpty() ? null : all);
  }

  synchronized boolean isEmpty() {
    return watches.isEmpty();
  }

  synchronized void tell(News news) {
    watches.getOrDefault(news.session(), Set.of()).forEach(watch -> watch.add(news.change()));
    Change change = news.change();
    if (change.closed()) {
      watches
          .getOrDefault(new Session(news.session().project(), ALL), Set.of())
          .forEach(
              watch ->
                  watch.add(
                      new Change(
                          change.traceId(), change.part(), false, true, false, false, Set.of())));
    }
  }

  synchronized void endAll(Watch.End why) {
    watches.values().forEach(all -> all.forEach(watch -> watch.end(why)));
  }
}
