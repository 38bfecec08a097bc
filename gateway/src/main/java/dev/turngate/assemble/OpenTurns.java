package dev.turngate.assemble;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import dev.turngate.turn.TurnKey;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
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
    /** It has too many spans, or the large turns together fill too much of the journal. */
    SIZE,
    /** There are too many open turns. */
    CAPACITY;

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  record Due(OpenTurn turn, Reason reason) {}

  private static final int TURNS_PER_EVICTABLE = 32;

  private final TurnSettings settings;
  private final Map<TurnKey, OpenTurn> byKey = new HashMap<>();
  private final Set<OpenTurn> inGrace = new LinkedHashSet<>();
  private final Set<OpenTurn> notWhole = new LinkedHashSet<>();
  private final Set<OpenTurn> large = new LinkedHashSet<>();
  private final Set<OpenTurn> tooManySpans = new LinkedHashSet<>();

  /** These turns close next while there are too many. */
  private final Set<OpenTurn> evictable = new LinkedHashSet<>();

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
    return byKey.computeIfAbsent(key, absent -> new OpenTurn(key, nowMillis));
  }

  /** Starts the turn's deadlines anew. */
  void grew(OpenTurn turn, long nowMillis) {
    turn.lastMillis = nowMillis;
    leaveQueues(turn);
    inGrace.add(turn);
    if (turn.isLarge()) {
      large.add(turn);
    }
    if (turn.hasTooManySpans()) {
      tooManySpans.add(turn);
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
    evictable.remove(turn);
  }

  /**
   * Notes that a turn that was to close for lack of room has agent work, so that plain traces close
   * first.
   */
  void spare(OpenTurn turn) {
    turn.isAgentWork = true;
    evictable.remove(turn);
  }

  @Nullable OpenTurn get(TurnKey key) {
    return byKey.get(key);
  }

  boolean has(TurnKey key) {
    return byKey.containsKey(key);
  }

  void shrank(OpenTurn turn) {
    if (!turn.isLarge()) {
      large.remove(turn);
    }
    if (!turn.hasTooManySpans()) {
      tooManySpans.remove(turn);
    }
    if (turn.records.isEmpty()) {
      byKey.remove(turn.key);
      leaveQueues(turn);
    }
  }

  /** The same turn is due until the caller releases it or finds it not whole. */
  @Nullable Due nextDue(long nowMillis) {
    if (byKey.isEmpty()) {
      return null;
    }
    OpenTurn settling = first(inGrace);
    OpenTurn waiting = first(notWhole);
    if (!tooManySpans.isEmpty()) {
      return new Due(tooManySpans.iterator().next(), Reason.SIZE);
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
    if (byKey.size() <= settings.maxTurns()) {
      return null;
    }
    if (evictable.isEmpty()) {
      chooseEvictable();
    }
    OpenTurn evicted = first(evictable);
    return evicted == null ? null : new Due(evicted, Reason.CAPACITY);
  }

  /**
   * Chooses from the project with the most open turns: the quietest, and known agent work last.
   * This looks at every turn, so it chooses many at a time.
   */
  private void chooseEvictable() {
    Multiset<String> projects =
        HashMultiset.create(Iterables.transform(byKey.keySet(), TurnKey::project));
    String fullest =
        Collections.max(projects.elementSet(), Comparator.comparingInt(projects::count));
    List<OpenTurn> quietestFirst =
        Stream.of(notWhole, postponed, inGrace)
            .flatMap(Set::stream)
            .filter(turn -> turn.key.project().equals(fullest))
            .toList();
    int most = 1 + byKey.size() / TURNS_PER_EVICTABLE;
    quietestFirst.stream()
        .sorted(Comparator.comparing(turn -> turn.isAgentWork))
        .limit(most)
        .forEach(evictable::add);
  }

  /** Returns the largest turn if the large ones together have more than so many bytes. */
  @Nullable OpenTurn largestOver(long maxBytes) {
    return large.stream().mapToLong(turn -> turn.bytes).sum() > maxBytes
        ? Collections.max(large, Comparator.comparingLong(turn -> turn.bytes))
        : null;
  }

  private static @Nullable OpenTurn first(Set<OpenTurn> queue) {
    return queue.isEmpty() ? null : queue.iterator().next();
  }

  Collection<OpenTurn> all() {
    return byKey.values();
  }

  /**
   * Updates the gauge. A turn must count as open until its revisions are durable, so this is not
   * done at each change.
   */
  void publishCount() {
    meters.openTurns.addAndGet(byKey.size() - published);
    published = byKey.size();
  }

  void clear() {
    byKey.clear();
    publishCount();
  }
}
