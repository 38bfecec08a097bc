package dev.turngate.turn;

import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds a call that two instrumentations report without one span being inside the other, because
 * the outer one passes no context on. Such spans overlap in time and have the same mark: a model
 * call's token counts, or a tool call's id.
 */
final class SideBySide {
  /** How many calls with one mark are compared with the next. */
  private static final int WINDOW = 16;

  private SideBySide() {}

  static void fold(List<Step> steps) {
    boolean oneOrigin = true;
    for (Step step : steps) {
      oneOrigin &= step.facts.origin() == steps.get(0).facts.origin();
    }
    if (oneOrigin) {
      return;
    }
    Map<Object, Deque<Step>> unpaired = new HashMap<>();
    for (Step call :
        steps.stream().filter(step -> fingerprint(step) != null).sorted(Step.BY_START).toList()) {
      Deque<Step> earlier = unpaired.computeIfAbsent(fingerprint(call), key -> new ArrayDeque<>());
      Step twin = earlier.stream().filter(each -> isSame(each, call)).findFirst().orElse(null);
      if (twin != null) {
        earlier.remove(twin);
        keepOne(twin, call);
      } else if (earlier.offer(call) && earlier.size() > WINDOW) {
        earlier.remove();
      }
    }
  }

  private static @Nullable Object fingerprint(Step step) {
    if (step.type == SpanType.GENERATION && step.reported.total() > 0) {
      return List.of(step.reported.input(), step.reported.output());
    }
    return step.type == SpanType.TOOL ? step.get(Fact.TOOL_CALL_ID) : null;
  }

  private static boolean isSame(Step first, Step second) {
    return first.facts.origin() != second.facts.origin()
        && second.facts.startNanos() < first.facts.endNanos()
        && (first.agent == second.agent || first.agent == null || second.agent == null);
  }

  /** The one that has an agent, else the one that began first. */
  private static void keepOne(Step first, Step second) {
    Step kept = first.agent == null && second.agent != null ? second : first;
    Step other = kept == first ? second : first;
    kept.absorb(other);
    kept.failed |= other.failed;
    other.reported = Usage.NONE;
  }
}
