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
import org.jspecify.annotations.Nullable;

/**
 * The alerts that have fired for the turns that can still change, so that none fires twice. A
 * restart finds them again in the turn journal.
 */
final class FiredAlerts {
  /**
   * The session is null if none was named yet, and the alert then stands for every turn of its
   * trace.
   */
  private record Fired(String name, @Nullable String sessionId, long offset) {}

  private final ListMultimap<TurnKey, Fired> byTrace = ArrayListMultimap.create(16, 1);
  private final NavigableMap<Long, TurnKey> byOffset = new TreeMap<>();

  void add(Revision alert, long offset) {
    byTrace.put(
        alert.key(),
        new Fired(
            alert.release().alerts().iterator().next(),
            alert.release().isOneOfSeveral() || alert.summary().namesSession(alert.key().traceId())
                ? alert.summary().sessionId()
                : null,
            offset));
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
                    !isOneOfSeveral
                        || alert.sessionId() == null
                        || turn.turn.summary().sessionId().equals(alert.sessionId()))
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
