package dev.turngate.turn;

import dev.turngate.dialect.SpanType;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The whole numbers that are worked out for each turn, and added up for each session. The journal,
 * the store, the API and routes all go by this list. CONTRIBUTING.md says what else a new one
 * needs.
 */
public enum Figure {
  SPANS(null, step -> 1),
  AGENTS(null, step -> step.type == SpanType.AGENT ? 1 : 0),
  GENERATIONS(null, step -> step.type == SpanType.GENERATION ? 1 : 0),
  TOOLS(null, step -> step.type == SpanType.TOOL ? 1 : 0),
  /** The agents, generations and tools that failed. */
  ERRORS("error_count", step -> step.failed && step.type != SpanType.OTHER ? 1 : 0),
  LOOPS("loops", step -> step.startsLoop ? 1 : 0);

  public static final List<Figure> ALL = List.of(values());

  private final String label = name().toLowerCase(Locale.ROOT);
  private final @Nullable String routeName;

  @SuppressWarnings("ImmutableEnumChecker") // These functions have no state.
  private final ToLongFunction<Step> ofStep;

  /** {@code ofStep} says what one step adds to its turn's figure. */
  Figure(@Nullable String routeName, ToLongFunction<Step> ofStep) {
    this.routeName = routeName;
    this.ofStep = ofStep;
  }

  /** Returns its name in journal.proto, in the store's columns and in the API. */
  public String label() {
    return label;
  }

  /**
   * Returns its name after {@code turn.} in a route's condition, or null if routes cannot read it.
   */
  public @Nullable String routeName() {
    return routeName;
  }

  long of(List<Step> steps) {
    long sum = 0;
    for (Step step : steps) {
      sum += ofStep.applyAsLong(step);
    }
    return sum;
  }
}
