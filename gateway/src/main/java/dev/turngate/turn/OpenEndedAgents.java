package dev.turngate.turn;

import dev.turngate.dialect.Coverage;
import dev.turngate.dialect.SpanType;
import java.util.List;
import java.util.Map;

/** Handles agents that were made from logs, which do not say when an agent ends. */
final class OpenEndedAgents {
  private OpenEndedAgents() {}

  /** Replaces each such step with one that lasts as long as the work below it. */
  static void stretch(Map<Long, Step> byId) {
    boolean any = false;
    for (Step step : byId.values()) {
      any |= isOpenEnded(step);
    }
    // The first round stretches the subagents, and the second their root.
    for (int round = 0; any && round < 2; round++) {
      for (Step step : List.copyOf(byId.values())) {
        Step agent = byId.get(step.facts.parentId());
        if (agent != null && isOpenEnded(agent)) {
          byId.put(
              agent.id(),
              new Step(
                  agent.facts.withTimes(
                      Math.min(agent.facts.startNanos(), step.facts.startNanos()),
                      Math.max(agent.facts.endNanos(), step.facts.endNanos()))));
        }
      }
    }
  }

  /** Whether such a root has begun a call since its last answer, or has not answered yet. */
  static boolean areWorking(List<Step> steps) {
    if (!isOpenEnded(steps.get(0))) {
      return false;
    }
    long answered = -1;
    long called = 0;
    for (Step step : steps) {
      if (step.isAnswer() && step.isWorkOf(null)) {
        answered = Math.max(answered, step.facts.endNanos());
      } else if (step.type == SpanType.GENERATION || step.type == SpanType.TOOL) {
        called = Math.max(called, step.facts.startNanos());
      }
    }
    return answered < called;
  }

  private static boolean isOpenEnded(Step step) {
    return step.facts.coverage() == Coverage.OPEN_ENDED;
  }
}
