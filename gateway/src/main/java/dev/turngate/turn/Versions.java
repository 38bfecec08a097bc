package dev.turngate.turn;

import com.google.common.collect.Maps;
import dev.turngate.dialect.Facts;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The winning version of each span of one turn. */
public final class Versions {
  /**
   * How many spans of one turn are held together. The assembler, the store and a reader may each
   * hold that many.
   */
  public static final int MAX_SPANS =
      (int) Math.min(200_000, Runtime.getRuntime().maxMemory() / 2600);

  private final Map<Long, Facts> winners = new HashMap<>(64);

  /** Returns whether this is a new span, or a better version of a known one. */
  public boolean offer(Facts facts) {
    Facts known = winners.putIfAbsent(facts.spanId(), facts);
    if (known != null && Facts.BY_VERSION.compare(facts, known) > 0) {
      winners.put(facts.spanId(), facts);
      return true;
    }
    return known == null;
  }

  public boolean has(long spanId) {
    return winners.containsKey(spanId);
  }

  public Facts get(long spanId) {
    return Objects.requireNonNull(winners.get(spanId));
  }

  /** Whether this very object is the winner. */
  @SuppressWarnings("ReferenceEquality")
  public boolean won(Facts facts) {
    return winners.get(facts.spanId()) == facts;
  }

  /** Whether this version is the winner, wherever it was read. */
  public boolean isWinner(Facts facts) {
    Facts winner = winners.get(facts.spanId());
    return winner != null && Facts.BY_VERSION.compare(facts, winner) == 0;
  }

  /** Returns these versions without the spans that have the given ids. */
  public Versions without(Set<Long> spanIds) {
    if (spanIds.isEmpty()) {
      return this;
    }
    var rest = new Versions();
    rest.winners.putAll(Maps.filterKeys(winners, id -> !spanIds.contains(id)));
    return rest;
  }

  public boolean anyMatch(Predicate<Facts> test) {
    return winners.values().stream().anyMatch(test);
  }

  public boolean hasSpans() {
    return winners.size() > (has(0) ? 1 : 0);
  }

  public int size() {
    return winners.size();
  }

  /** A new step for each span, by its id. */
  Map<Long, Step> steps() {
    Map<Long, Step> steps = new HashMap<>(2 * winners.size());
    for (Facts winner : ClockSkew.corrected(winners.values())) {
      if (winner.isSpan()) {
        steps.put(winner.spanId(), new Step(winner));
      }
    }
    return steps;
  }

  /** What was said of the trace itself, if anything. */
  @Nullable Facts ofTrace() {
    return winners.get(0L);
  }
}
