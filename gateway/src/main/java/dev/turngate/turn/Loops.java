package dev.turngate.turn;

import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds a tool that agents of one id call again and again with the same arguments. */
final class Loops {
  /** Twice is a retry. */
  private static final int LEAST_CALLS = 3;

  private record Call(int arguments, @Nullable String tool, @Nullable String agent) {}

  private Loops() {}

  /** Marks the steps of each loop. */
  static void mark(List<Step> steps) {
    Map<Call, List<Step>> calls = new HashMap<>();
    for (Step step : steps) {
      if (step.type == SpanType.TOOL && step.arguments != 0) {
        var call =
            new Call(
                step.arguments,
                step.get(Fact.TOOL_NAME),
                step.agent == null ? null : step.agent.agentId());
        calls.computeIfAbsent(call, first -> new ArrayList<>(1)).add(step);
      }
    }

    for (List<Step> same : calls.values()) {
      if (same.size() >= LEAST_CALLS) {
        same.get(0).startsLoop = true;
        same.forEach(step -> step.repeats = same.size());
      }
    }
  }
}
