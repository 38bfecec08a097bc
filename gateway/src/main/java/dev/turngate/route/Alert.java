package dev.turngate.route;

import dev.cel.common.types.SimpleType;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/** One entry under {@code alerts}, without its webhook. Any thread may use it. */
public final class Alert {
  /** The alert gives this variable its value. */
  private static final Variable SILENCE =
      new Variable("turn.silence", SimpleType.DURATION, turn -> null, trace -> null);

  private static final long PRECISION_MILLIS = 100;

  public final String name;
  private final Condition when;

  /** Throws {@link IllegalArgumentException} with a message for the user. */
  public Alert(String name, String condition) {
    this.name = name;
    when =
        new Condition(condition, Stream.concat(Variable.ALL.stream(), Stream.of(SILENCE)).toList());
  }

  /** Returns the name under which its webhook is delivered to. */
  public String exporter() {
    return "alert/" + name;
  }

  /**
   * Returns the shortest silence, of those between two lengths, at which the condition is true of
   * the turn. It tries ever longer ones, each half as long again, and then narrows the step down.
   */
  public OptionalLong firesAt(Subject turn, long leastMillis, long mostMillis) {
    Map<String, Optional<Object>> known = new HashMap<>();
    LongPredicate holds =
        millis ->
            Boolean.TRUE.equals(
                when.test(
                    variable ->
                        variable.equals(SILENCE)
                            ? Duration.ofMillis(millis)
                            : known
                                .computeIfAbsent(
                                    variable.path(),
                                    first -> Optional.ofNullable(variable.read(turn)))
                                .orElse(null)));
    if (holds.test(leastMillis)) {
      return OptionalLong.of(leastMillis);
    }
    long low;
    long high = leastMillis;
    do {
      if (high >= mostMillis || !when.uses(SILENCE)) {
        return OptionalLong.empty();
      }
      low = high;
      high = Math.min(mostMillis, high + Math.max(1000, high / 2));
    } while (!holds.test(high));
    while (high - low > PRECISION_MILLIS) {
      long middle = (low + high) / 2;
      if (holds.test(middle)) {
        high = middle;
      } else {
        low = middle;
      }
    }
    return OptionalLong.of(high);
  }
}
