package dev.turngate.turn;

import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds when a turn ended. Feedback and evaluations that join its trace later are not part of it.
 */
final class TurnEnd {
  private TurnEnd() {}

  static long of(List<Step> parentsFirst) {
    Set<Step> evaluating = new HashSet<>();
    for (Step step : parentsFirst) {
      step.outerEndNanos =
          Math.max(step.facts.endNanos(), step.parent == null ? 0 : step.parent.outerEndNanos);
      if (Fact.EVALUATION.equals(step.get(Fact.ACTIVITY))
          || (!evaluating.isEmpty() && evaluating.contains(step.parent))) {
        evaluating.add(step);
      }
    }
    long workEnd = 0;
    for (Step step : parentsFirst) {
      if ((step.type != SpanType.OTHER || step.isLookup())
          && (evaluating.isEmpty() || !evaluating.contains(step))) {
        workEnd = Math.max(workEnd, step.outerEndNanos);
      }
    }
    long end = 0;
    for (Step step : parentsFirst) {
      if (workEnd == 0 || step.facts.startNanos() <= workEnd) {
        end = Math.max(end, step.facts.endNanos());
      }
    }
    return end;
  }
}
