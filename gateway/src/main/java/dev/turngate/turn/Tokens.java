package dev.turngate.turn;

import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Counts every token once. A generation's usage goes to the nearest agent above it. A total on any
 * other span counts only where nothing of the same agent below it has usage.
 */
final class Tokens {
  /** What has been counted below a step: in all, and without crossing into a subagent. */
  private static final class Below {
    Usage all = Usage.NONE;
    boolean anyOwn;
  }

  private Tokens() {}

  /** Sets each agent's own usage and returns the turn's. */
  static Usage count(List<Step> parentsFirst) {
    Map<Step, Below> counted = new HashMap<>();
    var nothing = new Below();
    Usage total = Usage.NONE;
    for (int i = parentsFirst.size() - 1; i >= 0; i--) {
      Step step = parentsFirst.get(i);
      Below below = counted.getOrDefault(step, nothing);
      Usage here = countedAt(step, below);
      step.counted = here;
      total = total.plus(here);
      if (step.agent != null) {
        step.agent.own = step.agent.own.plus(here);
      }
      if (step.parent != null && (here.isKnown() || below.all.isKnown())) {
        Below above = counted.computeIfAbsent(step.parent, key -> new Below());
        above.all = above.all.plus(below.all).plus(here);
        above.anyOwn |= step.type != SpanType.AGENT && (below.anyOwn || here.isKnown());
      }
    }
    return total;
  }

  private static Usage countedAt(Step step, Below below) {
    if (step.type == SpanType.GENERATION) {
      return step.reported;
    }
    if (below.anyOwn || !step.reported.isKnown()) {
      return Usage.NONE;
    }
    return switch (step.facts.coverage()) {
      case OWN -> step.reported;
      case SUBTREE -> step.reported.minus(below.all);
      case CALL, LIFETIME -> Usage.NONE;
    };
  }
}
