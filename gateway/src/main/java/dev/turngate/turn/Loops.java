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

  /** Marks their steps, and returns how many loops there are. */
  static int mark(List<Step> steps) {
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
    int loops = 0;
    for (List<Step> same : calls.values()) {
      if (same.size() >= LEAST_CALLS) {
        loops++;
        same.forEach(step -> step.repeats = same.size());
      }
    }
    return loops;
  }
}
