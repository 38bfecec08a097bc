package dev.turngate.store;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Who watches which session. For any thread. */
final class Watches {
  record Session(String project, String id) {}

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

  synchronized void tell(Session session, Change change) {
    watches.getOrDefault(session, Set.of()).forEach(watch -> watch.add(change));
  }

  synchronized void endAll() {
    watches.values().forEach(all -> all.forEach(watch -> watch.end(Watch.End.STOPPING)));
  }
}
