package dev.turngate.turn;

import dev.turngate.dialect.Coverage;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.price.Price;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Makes one step of a streamed model call whose span covers only its start or only its end. */
final class StreamedCalls {
  /** Codex has a few spans between a request and the wait for its last event. */
  private static final int MAX_LEVELS = 8;

  private StreamedCalls() {}

  /** Replaces such steps with ones that last as long as the call did. */
  static void join(Map<Long, Step> byId) {
    var ends = new ArrayList<Step>();
    for (var entry : byId.entrySet()) {
      Step step = entry.getValue();
      if (step.facts.coverage() == Coverage.END_OF_CALL) {
        entry.setValue(fromItsRequest(step, byId));
      } else if (step.facts.coverage() == Coverage.EARLIER_CALL) {
        ends.add(step);
      }
    }
    if (!ends.isEmpty()) {
      joinToSiblings(ends, byId);
    }
  }

  private static Step fromItsRequest(Step end, Map<Long, Step> byId) {
    Step above = byId.get(end.facts.parentId());
    for (int i = 0; i < MAX_LEVELS && above != null && above.type == SpanType.OTHER; i++) {
      if (above.get(Fact.MODEL) != null) {
        Facts call =
            end.facts.withTimes(
                Math.min(above.facts.startNanos(), end.facts.startNanos()), end.facts.endNanos());
        var words = call.words().or(call.words());
        words.set(Fact.MODEL, above.get(Fact.MODEL));
        var whole = new Step(call.with(call.type(), call.usage(), call.metadata(), words));
        whole.price = Price.better(above.price, whole.price);
        return whole;
      }
      above = byId.get(above.facts.parentId());
    }
    return end;
  }

  /** Each end belongs to the latest sibling before it that still has no usage. */
  private static void joinToSiblings(List<Step> ends, Map<Long, Step> byId) {
    Map<List<Long>, NavigableSet<Step>> waiting = new HashMap<>();
    for (Step step : byId.values()) {
      if (step.type == SpanType.GENERATION
          && step.facts.coverage() == Coverage.CALL
          && !step.reported.isKnown()
          && !step.failed) {
        waiting.computeIfAbsent(siblings(step), first -> new TreeSet<>(Step.BY_START)).add(step);
      }
    }
    ends.sort(Step.BY_START);
    for (Step end : ends) {
      NavigableSet<Step> calls = waiting.get(siblings(end));
      Step start = calls == null ? null : calls.headSet(end, false).pollLast();
      if (start != null) {
        var whole =
            new Step(
                start.facts.withTimes(
                    start.facts.startNanos(),
                    Math.max(start.facts.endNanos(), end.facts.endNanos())));
        whole.absorb(end);
        whole.reported = end.reported;
        end.reported = Usage.NONE;
        byId.put(whole.id(), whole);
      }
    }
  }

  private static List<Long> siblings(Step step) {
    return List.of(step.facts.parentId(), (long) step.facts.origin());
  }
}
