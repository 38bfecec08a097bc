package dev.turngate.assemble;

import dev.turngate.turn.Step;
import dev.turngate.turn.TraceTurns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Divides the update of a whole trace into an update for each of its turns. */
final class TraceUpdate {
  private TraceUpdate() {}

  static List<TurnUpdate> turns(TurnUpdate trace, ClosedTurns closed) throws IOException {
    var turns = new TraceTurns(trace.turn);
    if (!turns.areSeveral()) {
      return List.of(trace);
    }
    var arriving = new ArrayList<>(trace.changed);
    arriving.addAll(trace.fresh);
    arriving.addAll(newTops(trace, turns, closed));
    arriving.replaceAll(span -> span.with(turns.factsOf(span.facts().spanId())));
    Map<Integer, List<Span>> byTurn = turns.group(arriving, span -> span.facts().spanId());
    List<TurnHistory> histories = TurnHistory.read(closed, trace.key, turns);
    return IntStream.range(0, histories.size())
        .mapToObj(
            i -> new TurnUpdate(trace.key, byTurn.getOrDefault(i, List.of()), histories.get(i)))
        .toList();
  }

  /**
   * Returns the earlier spans that have only now turned out to be the top of a turn, which the
   * store must learn.
   */
  private static List<Span> newTops(TurnUpdate trace, TraceTurns turns, ClosedTurns closed)
      throws IOException {
    Set<Long> ids =
        trace.turn.steps().stream()
            .map(Step::id)
            .filter(id -> !trace.turn.versions().won(turns.factsOf(id)))
            .collect(Collectors.toCollection(HashSet::new));
    Stream.concat(trace.fresh.stream(), trace.changed.stream())
        .forEach(span -> ids.remove(span.facts().spanId()));
    var tops = new ArrayList<Span>();
    if (!ids.isEmpty()) {
      trace.history.forEachSpan(
          closed, ids::contains, spans -> spans.forEach(span -> tops.add(span.copy())));
    }
    return tops;
  }
}
