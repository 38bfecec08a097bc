package dev.turngate.turn;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.turngate.content.Events;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the step whose content a log record is. */
public final class LogOwners {
  private LogOwners() {}

  /**
   * Sorts logs, which are named by {@link Events.Owner#spanId}, by their step. A log on a span
   * without a type belongs to the agent above it. Logs of missing spans are left out.
   */
  public static ListMultimap<Step, Long> of(Turn turn, Collection<Long> keys) {
    ListMultimap<Step, Long> owned = ArrayListMultimap.create();
    Map<Long, Step> toolCalls = new HashMap<>();
    for (Step step : keys.isEmpty() ? List.<Step>of() : turn.steps()) {
      String callId = step.get(Fact.TOOL_CALL_ID);
      if (step.type == SpanType.TOOL && callId != null) {
        toolCalls.put(Events.keyOfCall(callId), step);
      }
    }
    for (long key : keys) {
      Step step = toolCalls.containsKey(key) ? toolCalls.get(key) : turn.step(key);
      while (step != null && step.absorbedBy != null) {
        step = step.absorbedBy;
      }
      if (step != null) {
        owned.put(step.type == SpanType.OTHER && step.agent != null ? step.agent : step, key);
      }
    }
    return owned;
  }
}
