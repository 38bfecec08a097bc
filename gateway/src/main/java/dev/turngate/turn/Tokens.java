package dev.turngate.turn;

import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import java.util.List;

/**
 * Counts every token once. A generation's usage goes to the nearest agent above it. A total on any
 * other span counts only where nothing of the same agent below it has usage.
 */
final class Tokens {
  private Tokens() {}

  /** Sets each agent's own usage and returns the turn's. */
  static Usage count(List<Step> parentsFirst) {
    Usage total = Usage.NONE;
    for (int i = parentsFirst.size() - 1; i >= 0; i--) {
      Step step = parentsFirst.get(i);
      Usage here = countedAt(step);
      step.counted = here;
      total = total.plus(here);
      if (step.agent != null) {
        step.agent.own = step.agent.own.plus(here);
      }
      Step above = step.parent;
      if (above != null) {
        above.countedBelow = above.countedBelow.plus(step.countedBelow).plus(here);
        above.ownBelow |= step.type != SpanType.AGENT && (step.ownBelow || here.isKnown());
      }
    }
    return total;
  }

  private static Usage countedAt(Step step) {
    if (step.type == SpanType.GENERATION) {
      return step.reported;
    }
    if (step.ownBelow || !step.reported.isKnown()) {
      return Usage.NONE;
    }
    return switch (step.facts.coverage()) {
      case OWN -> step.reported;
      case SUBTREE -> step.reported.minus(step.countedBelow);
      case CALL, LIFETIME, EARLIER_CALL, END_OF_CALL, REPEAT, OPEN_ENDED -> Usage.NONE;
    };
  }
}
