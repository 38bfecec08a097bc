package dev.turngate.turn;

import dev.turngate.dialect.Facts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** The turns of one trace, and which of them each span is in. Most traces are one turn. */
public final class TraceTurns {
  private final List<Turn> turns;
  private final Map<Long, Integer> bySpan = new HashMap<>();
  private final Map<String, Integer> bySession = new HashMap<>();

  public TraceTurns(Turn trace) {
    turns = trace.split();
    for (int i = 0; i < turns.size() && areSeveral(); i++) {
      bySession.put(turns.get(i).summary().sessionId(), i);
      for (Step step : turns.get(i).steps()) {
        bySpan.put(step.id(), i);
      }
    }
  }

  public List<Turn> all() {
    return turns;
  }

  public boolean areSeveral() {
    return turns.size() > 1;
  }

  /** Returns the index of the span's turn. The first turn has the facts of the trace itself. */
  public int indexOf(long spanId) {
    return bySpan.getOrDefault(spanId, 0);
  }

  /** Returns the index of the session's turn, if the trace holds several and that is one. */
  public Optional<Integer> inSession(String sessionId) {
    return Optional.ofNullable(bySession.get(sessionId));
  }

  /** Returns a span's facts as its turn has them. */
  public Facts factsOf(long spanId) {
    return turns.get(indexOf(spanId)).versions().get(spanId);
  }

  /** Sorts the spans by the index of their turn, and keeps their order. */
  public <T> Map<Integer, List<T>> group(List<T> spans, ToLongFunction<T> spanId) {
    return spans.stream()
        .collect(
            Collectors.groupingBy(
                span -> indexOf(spanId.applyAsLong(span)), HashMap::new, Collectors.toList()));
  }
}
