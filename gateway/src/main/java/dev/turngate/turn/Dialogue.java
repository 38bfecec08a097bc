package dev.turngate.turn;

import dev.turngate.dialect.SpanType;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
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
    Step lastAnswer = null;
    Step handedOff = null;
    Set<Step> inTools = new HashSet<>();
    for (Step step : turn.steps()) {
      if (step.type == SpanType.TOOL || (step.parent != null && inTools.contains(step.parent))) {
        inTools.add(step);
      }
      if (step.type == SpanType.AGENT && step.isWorkOf(subagent)) {
        firstAgent = Step.earlier(firstAgent, step);
        lastAgent = Step.later(lastAgent, step);
      } else if (step.type == SpanType.GENERATION && step.isWorkOf(subagent)) {
        firstCall = Step.earlier(firstCall, step);
        lastCall = Step.later(lastCall, step);
      } else if (step.isAnswer() && step.isWorkOf(subagent)) {
        lastAnswer = Step.later(lastAnswer, step);
      } else if (step.type == SpanType.GENERATION && subagent == null && !inTools.contains(step)) {
        handedOff = Step.later(handedOff, step);
      }
    }
    // An agent that took over, and was not called as a tool, answers in the root's place.
    boolean tookOver =
        handedOff != null && lastCall != null && Step.BY_START.compare(handedOff, lastCall) > 0;
    return new Dialogue(
        known(firstAgent, firstCall),
        known(lastAnswer == null ? lastAgent : lastAnswer, tookOver ? handedOff : null, lastCall));
  }

  private static List<Step> known(@Nullable Step... steps) {
    return Stream.of(steps).filter(Objects::nonNull).toList();
  }
}
