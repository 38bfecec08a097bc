package dev.turngate.assemble;

import dev.turngate.turn.TurnKey;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The open turns and their deadlines. Every turn waits equally long and time only moves forward, so
 * queues in order of arrival are in order of deadline too, and no timer is needed.
 */
final class OpenTurns {
  /** Why a turn is released. */
  enum Reason {
    /** The turn's grace has passed. It closes only if it turns out to be whole. */
    WHOLE,
    IDLE,
    SIZE,
    AGE,
    /** There are too many open turns, and this one has been silent longest. */
    CAPACITY;

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  record Due(OpenTurn turn, Reason reason) {}

  private final TurnSettings settings;
  private final Map<TurnKey, OpenTurn> byAge = new LinkedHashMap<>();
  private final Set<OpenTurn> inGrace = new LinkedHashSet<>();
  private final Set<OpenTurn> notWhole = new LinkedHashSet<>();
  private final Set<OpenTurn> oversize = new LinkedHashSet<>();

  private final NavigableSet<OpenTurn> postponed =
      new TreeSet<>(
          Comparator.<OpenTurn>comparingLong(turn -> turn.dueMillis)
              .thenComparing(turn -> turn.key.toString()));

  private final AssemblyMeters meters;

  /** How many of these turns the gauge shows. */
  private int published;

  OpenTurns(TurnSettings settings, AssemblyMeters meters) {
    this.meters = meters;
    this.settings = settings;
  }

  OpenTurn open(TurnKey key, long nowMillis) {
    return byAge.computeIfAbsent(key, absent -> new OpenTurn(key, nowMillis));
  }

  /** Starts the turn's deadlines anew. */
  void grew(OpenTurn turn, long nowMillis) {
    turn.lastMillis = nowMillis;
    leaveQueues(turn);
    inGrace.add(turn);
    if (turn.isOversize()) {
      oversize.add(turn);
    }
  }

  /** Leaves the turn to its idle timeout. */
  void awaitIdleTimeout(OpenTurn turn) {
    leaveQueues(turn);
    notWhole.add(turn);
  }

  void postpone(OpenTurn turn, long untilMillis) {
    leaveQueues(turn);
    turn.dueMillis = untilMillis;
    postponed.add(turn);
  }

  private void leaveQueues(OpenTurn turn) {
    inGrace.remove(turn);
    notWhole.remove(turn);
    postponed.remove(turn);
  }

  void shrank(OpenTurn turn) {
    if (!turn.isOversize()) {
      oversize.remove(turn);
    }
    if (turn.records.isEmpty()) {
      byAge.remove(turn.key);
      leaveQueues(turn);
    }
  }

  /** The same turn is due until the caller releases it or finds it not whole. */
  @Nullable Due nextDue(long nowMillis) {
    if (byAge.isEmpty()) {
      return null;
    }
    OpenTurn settling = first(inGrace);
    OpenTurn waiting = first(notWhole);
    OpenTurn large = first(oversize);
    OpenTurn oldest = byAge.values().iterator().next();
    if (large != null) {
      return new Due(large, Reason.SIZE);
    }
    if (settling != null && nowMillis - settling.lastMillis >= settings.grace().toMillis()) {
      return new Due(settling, Reason.WHOLE);
    }
    if (!postponed.isEmpty() && postponed.first().dueMillis <= nowMillis) {
      return new Due(postponed.first(), Reason.WHOLE);
    }
    if (waiting != null && nowMillis - waiting.lastMillis >= settings.idleTimeout().toMillis()) {
      return new Due(waiting, Reason.IDLE);
    }
    if (nowMillis - oldest.openedMillis >= settings.maxAgeMillis()) {
      return new Due(oldest, Reason.AGE);
    }
    OpenTurn quietest = waiting == null ? settling : waiting;
    return quietest != null && byAge.size() > settings.maxTurns()
        ? new Due(quietest, Reason.CAPACITY)
        : null;
  }

  private static @Nullable OpenTurn first(Set<OpenTurn> queue) {
    return queue.isEmpty() ? null : queue.iterator().next();
  }

  Collection<OpenTurn> all() {
    return byAge.values();
  }

  /**
   * Updates the gauge. A turn must count as open until its revisions are durable, so this is not
   * done at each change.
   */
  void publishCount() {
    meters.openTurns.addAndGet(byAge.size() - published);
    published = byAge.size();
  }

  void clear() {
    byAge.clear();
    publishCount();
  }
}
