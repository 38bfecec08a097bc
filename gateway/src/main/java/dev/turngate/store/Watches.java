package dev.turngate.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Knows who watches which session. Any thread may use it. */
final class Watches {
  /** No session has this id. Its watch hears of every turn that closes. */
  static final String ALL = "";

  /** A session is named by a digest here, since a notification may outlast its deletion. */
  record Session(String project, long digest) {
    static Session of(String project, String id) {
      return new Session(project, Hashing.farmHashFingerprint64().hashString(id, UTF_8).asLong());
    }
  }

  record Notification(Session session, Change change) {}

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

  synchronized void tell(Notification notification) {
    watches
        .getOrDefault(notification.session(), Set.of())
        .forEach(watch -> watch.add(notification.change()));
    Change change = notification.change();
    if (change.closed()) {
      watches
          .getOrDefault(Session.of(notification.session().project(), ALL), Set.of())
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
