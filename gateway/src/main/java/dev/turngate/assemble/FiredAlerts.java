package dev.turngate.assemble;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.turngate.turn.Revision;
import dev.turngate.turn.TurnKey;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The alerts that have fired for the turns that can still change, so that none fires twice. A
 * restart finds them again in the turn journal.
 */
final class FiredAlerts {
  private record Fired(String name, String sessionId, long offset) {}

  private final ListMultimap<TurnKey, Fired> byTrace = ArrayListMultimap.create(16, 1);
  private final NavigableMap<Long, TurnKey> byOffset = new TreeMap<>();

  void add(Revision alert, long offset) {
    byTrace.put(
        alert.key(),
        new Fired(alert.release().alerts().iterator().next(), alert.summary().sessionId(), offset));
    byOffset.put(offset, alert.key());
  }

  /**
   * A turn's session may be named late, so it tells turns apart only where the trace has several.
   */
  Set<String> of(TurnUpdate turn, boolean isOneOfSeveral) {
    return !byTrace.containsKey(turn.key)
        ? Set.of()
        : byTrace.get(turn.key).stream()
            .filter(
                alert ->
                    !isOneOfSeveral || alert.sessionId().equals(turn.turn.summary().sessionId()))
            .map(Fired::name)
            .collect(Collectors.toSet());
  }

  /** Returns a view of the alerts that lie before the offset, oldest first. */
  Map<Long, TurnKey> before(long offset) {
    return byOffset.headMap(offset, false);
  }

  void remove(long offset) {
    byTrace
        .get(Objects.requireNonNull(byOffset.remove(offset)))
        .removeIf(alert -> alert.offset() == offset);
  }
}
