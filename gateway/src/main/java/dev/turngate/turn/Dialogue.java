package dev.turngate.turn;

import dev.turngate.dialect.SpanType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The steps that may hold the question and the answer of a turn or a subagent, the best first. An
 * agent's own span comes before its model calls.
 */
public record Dialogue(List<Step> asking, List<Step> answering) {
  /** A null subagent stands for the root agents. */
  public static Dialogue of(Turn turn, @Nullable Step subagent) {
    Step firstAgent = null;
    Step lastAgent = null;
    Step firstCall = null;
    Step lastCall = null;
    for (Step step : turn.steps()) {
      if (step.type == SpanType.AGENT && step.isWorkOf(subagent)) {
        firstAgent = Step.earlier(firstAgent, step);
        lastAgent = Step.later(lastAgent, step);
      } else if (step.type == SpanType.GENERATION && step.isWorkOf(subagent)) {
        firstCall = Step.earlier(firstCall, step);
        lastCall = Step.later(lastCall, step);
      }
    }
    return new Dialogue(known(firstAgent, firstCall), known(lastAgent, lastCall));
  }

  private static List<Step> known(@Nullable Step agent, @Nullable Step call) {
    return Stream.concat(Stream.ofNullable(agent), Stream.ofNullable(call)).toList();
  }
}
