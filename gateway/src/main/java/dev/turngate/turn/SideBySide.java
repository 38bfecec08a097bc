package dev.turngate.turn;

import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds a model call that two instrumentations report without one span being inside the other,
 * because the outer one passes no context on. Such spans overlap in time and agree to the token.
 */
final class SideBySide {
  /** How many calls with equal counts are compared with the next. */
  private static final int WINDOW = 16;

  private record Counts(long input, long output) {}

  private SideBySide() {}

  static void fold(List<Step> steps) {
    List<Step> calls =
        steps.stream()
            .filter(step -> step.type == SpanType.GENERATION && step.reported.total() > 0)
            .toList();
    if (calls.stream().allMatch(call -> call.facts.origin() == calls.get(0).facts.origin())) {
      return;
    }
    Map<Counts, Deque<Step>> unpaired = new HashMap<>();
    for (Step call : calls.stream().sorted(Step.BY_START).toList()) {
      var counts = new Counts(call.reported.input(), call.reported.output());
      Deque<Step> earlier = unpaired.computeIfAbsent(counts, key -> new ArrayDeque<>());
      Step twin = earlier.stream().filter(each -> isSame(each, call)).findFirst().orElse(null);
      if (twin != null) {
        earlier.remove(twin);
        keepOne(twin, call);
      } else if (earlier.offer(call) && earlier.size() > WINDOW) {
        earlier.remove();
      }
    }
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
    other.reported = Usage.NONE;
  }
}
