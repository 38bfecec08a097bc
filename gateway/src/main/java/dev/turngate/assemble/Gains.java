package dev.turngate.assemble;

import dev.turngate.turn.Step;
import dev.turngate.turn.Turn;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Shares what a turn has gained of one figure among the steps that have. What only moved between
 * steps is no gain.
 */
final class Gains {
  private final @Nullable Turn before;
  private final ToLongFunction<Step> figure;
  private long left;

  Gains(@Nullable Turn before, Turn now, ToLongFunction<Step> figure) {
    this.before = before;
    this.figure = figure;
    left = before == null ? Long.MAX_VALUE : sum(now) - sum(before);
  }

  private long sum(Turn turn) {
    return turn.steps().stream().mapToLong(figure).filter(each -> each > 0).sum();
  }

  /** Ask once for each step. */
  long of(Step step) {
    Step was = before == null ? null : before.step(step.id());
    long had = was == null ? 0 : Math.max(0, figure.applyAsLong(was));
    long gain = Math.max(0, Math.min(left, figure.applyAsLong(step) - had));
    left -= gain;
    return gain;
  }
}
