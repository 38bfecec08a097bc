package dev.turngate.turn;

import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds a span to stand for each agent that shows only in the {@link Fact#RUN} of its work. */
final class ImpliedAgents {
  private ImpliedAgents() {}

  /** Where a span enters a run that its parent is not in, the parent is that run's agent. */
  static void mark(List<Step> byStart) {
    boolean any = false;
    for (Step step : byStart) {
      any |= entersRun(step);
    }
    if (!any) {
      return;
    }
    // A tool call that runs an agent stays a tool. Its nameless inner span becomes the agent.
    Map<Step, Step> executions = new HashMap<>();
    for (Step step : byStart) {
      if (step.parent != null && isNamedTool(step.parent) && isNamelessTool(step)) {
        executions.putIfAbsent(step.parent, step);
      }
    }
    for (Step step : byStart) {
      Step parent = step.parent;
      if (parent == null || !entersRun(step)) {
        continue;
      }
      Step standIn = executions.getOrDefault(parent, parent);
      if (standIn != step && (standIn.type == SpanType.OTHER || isNamelessTool(standIn))) {
        Step caller = standIn.parent;
        standIn.imply(caller != null && isNamedTool(caller) ? caller.get(Fact.AGENT_NAME) : null);
      }
      step.parent = standIn != step && standIn.implied ? standIn : parent;
    }
  }

  private static boolean entersRun(Step step) {
    String run = step.facts.get(Fact.RUN);
    String outer = step.parent == null ? run : step.parent.facts.get(Fact.RUN);
    return run != null && (outer == null || !outer.startsWith(run));
  }

  private static boolean isNamedTool(Step step) {
    return step.type == SpanType.TOOL && step.facts.get(Fact.TOOL_NAME) != null;
  }

  private static boolean isNamelessTool(Step step) {
    return step.type == SpanType.TOOL && step.facts.get(Fact.TOOL_NAME) == null;
  }
}
