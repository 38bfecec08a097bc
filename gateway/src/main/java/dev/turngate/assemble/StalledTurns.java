package dev.turngate.assemble;

import com.google.common.collect.Maps;
import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.TurnState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Remembers where the revisions are of each turn that was released while its top might still come.
 * Such a turn is kept beyond the late window, and for one more late window after it has become
 * final. A restart finds all this again in the turn journal.
 */
final class StalledTurns {
  /**
   * One revision. {@code origin} is the offset that it was first written at, which gives its order.
   */
  record Held(TurnKey key, long origin, long offset, int bytes) {}

  private static final class Entry {
    final NavigableMap<Long, Held> byOrigin = new TreeMap<>();
    TurnState state = TurnState.FINAL;
    long sinceMillis;
    int spans;

    /** The origin of the revision that ended its latest release. */
    long latestOrigin = -1;
  }

  /** When room is short, turns give way in this order. */
  private static final List<TurnState> LEAST_NEEDED_FIRST =
      List.of(TurnState.FINAL, TurnState.PROVISIONAL, TurnState.STALLED);

  /** An entry takes this many times the memory of one in the {@link RevisionIndex}. */
  private static final int ENTRY_WEIGHT = 8;

  private final TurnSettings settings;
  private final Map<TurnKey, Entry> turns = new HashMap<>();

  /** Each state has one timeout, so its turns are in order of deadline. */
  private final Map<TurnState, Set<TurnKey>> queues = new EnumMap<>(TurnState.class);

  private final NavigableMap<Long, Held> byOffset = new TreeMap<>();
  private long bytes;

  StalledTurns(TurnSettings settings) {
    this.settings = settings;
  }

  boolean has(TurnKey key) {
    return !turns.isEmpty() && turns.containsKey(key);
  }

  /** Adds a revision whose state is not known, because it was written before the turn stalled. */
  void add(Held held, long timeMillis) {
    Entry entry = turns.get(held.key());
    if (entry == null) {
      entry = new Entry();
      turns.put(held.key(), entry);
      requeue(held.key(), entry, TurnState.FINAL, timeMillis);
    }
    forget(entry.byOrigin.put(held.origin(), held));
    byOffset.put(held.offset(), held);
    bytes += held.bytes();
  }

  void add(Held held, Revision revision) {
    add(held, revision.releasedMillis());
    Entry entry = entry(held.key());
    // A release that was cut short must not change the state, so that it is made again.
    if (held.origin() > entry.latestOrigin
        && revision.coveredIntake() != RevisionWriter.NOTHING_COVERED) {
      entry.latestOrigin = held.origin();
      entry.spans = revision.traceSpans();
      requeue(held.key(), entry, revision.release().state(), revision.releasedMillis());
    }
  }

  /** Starts the turn's timeout anew. */
  void postpone(TurnKey key, long nowMillis) {
    requeue(key, entry(key), entry(key).state, nowMillis);
  }

  private void requeue(TurnKey key, Entry entry, TurnState state, long sinceMillis) {
    queue(entry.state).remove(key);
    entry.state = state;
    entry.sinceMillis = sinceMillis;
    queue(state).add(key);
  }

  /**
   * Copies are read in another order than their turns stalled in, so a restart sorts the queues
   * once.
   */
  void sort() {
    queues.replaceAll(
        (state, keys) ->
            keys.stream()
                .sorted(Comparator.comparingLong(key -> entry(key).sinceMillis))
                .collect(Collectors.toCollection(LinkedHashSet::new)));
  }

  /**
   * Forgets the final turns whose time is up, and returns up to {@code most} others that have
   * waited long enough. Turns are due early while they take too much room.
   */
  List<TurnKey> due(long nowMillis, long maxBytes, int most) {
    var due = new ArrayList<TurnKey>();
    long excessBytes = bytes - maxBytes;
    long excessTurns = (long) turns.size() - Math.max(1, settings.maxTurns() / ENTRY_WEIGHT);
    for (TurnState state : LEAST_NEEDED_FIRST) {
      for (var keys = queue(state).iterator(); keys.hasNext() && due.size() < most; ) {
        TurnKey key = keys.next();
        Entry entry = entry(key);
        if (excessBytes <= 0
            && excessTurns <= 0
            && nowMillis - entry.sinceMillis < timeout(state).toMillis()) {
          break;
        }
        excessTurns--;
        excessBytes -= entry.byOrigin.values().stream().mapToLong(Held::bytes).sum();
        if (state == TurnState.FINAL) {
          keys.remove();
          remove(key);
        } else {
          due.add(key);
        }
      }
    }
    return due;
  }

  private Duration timeout(TurnState state) {
    return switch (state) {
      case FINAL -> settings.lateWindow();
      case STALLED -> settings.maxPause();
      case PROVISIONAL -> settings.idleTimeout();
    };
  }

  void remove(TurnKey key) {
    Entry entry = Objects.requireNonNull(turns.remove(key));
    queue(entry.state).remove(key);
    entry.byOrigin.values().forEach(this::forget);
  }

  /** Lets go of a revision that the disk has damaged. */
  void drop(Held held) {
    entry(held.key()).byOrigin.remove(held.origin());
    forget(held);
  }

  /** Returns the turns that wait for their top, each with the time of its latest release. */
  Map<TurnKey, Long> waiting() {
    return Maps.asMap(queue(TurnState.STALLED), key -> entry(key).sinceMillis);
  }

  boolean isFinal(TurnKey key) {
    return entry(key).state == TurnState.FINAL;
  }

  private void forget(@Nullable Held held) {
    if (held != null && byOffset.remove(held.offset()) != null) {
      bytes -= held.bytes();
    }
  }

  /** Returns the offsets of the turn's revisions, newest first. */
  List<Long> offsets(TurnKey key) {
    return entry(key).byOrigin.descendingMap().values().stream().map(Held::offset).toList();
  }

  int spans(TurnKey key) {
    return entry(key).spans;
  }

  /** Returns a view of the revisions that lie before the offset, oldest first. */
  Collection<Held> before(long offset) {
    return byOffset.headMap(offset, false).values();
  }

  long bytes() {
    return bytes;
  }

  private Entry entry(TurnKey key) {
    return Objects.requireNonNull(turns.get(key));
  }

  private Set<TurnKey> queue(TurnState state) {
    return queues.computeIfAbsent(state, first -> new LinkedHashSet<>());
  }
}
