package dev.turngate.turn;

import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where nested spans describe the same call, leaves the type with one of them. Two spans are
 * candidates when they have one type and only untyped spans lie between them.
 */
final class SameCall {
  /** The real calls inside a wrapper: the last of them, how many, and their usage. */
  private record Calls(Step last, int count, Usage usage) {}

  private SameCall() {}

  static void fold(List<Step> parentsFirst) {
    for (Step step : parentsFirst) {
      Step parent = step.parent;
      Step above = parent == null || parent.type != SpanType.OTHER ? parent : parent.typedAbove;
      if (above != null && step.type == SpanType.OTHER) {
        step.typedAbove = above;
      } else if (above != null) {
        above.typedBelow = above.typedBelow.isEmpty() ? new ArrayList<>() : above.typedBelow;
        above.typedBelow.add(step);
      }
    }
    Map<Step, Calls> wrapped = new HashMap<>();
    for (int i = parentsFirst.size() - 1; i >= 0; i--) {
      Step step = parentsFirst.get(i);
      if (step.type == SpanType.GENERATION && !step.typedBelow.isEmpty()) {
        foldGeneration(step, wrapped);
      }
    }
    for (Step step : parentsFirst) {
      switch (step.type) {
        case TOOL -> foldTool(step);
        case AGENT -> foldAgent(step);
        case GENERATION, OTHER -> {}
      }
    }
    foldEmptyAgents(parentsFirst);
  }

  /** An instrumentation may mark an agent with one span, and put all its work below a sibling. */
  private static void foldEmptyAgents(List<Step> steps) {
    record Seat(@Nullable Step parent, @Nullable String name) {}
    Map<Seat, Step> implied = new HashMap<>();
    for (Step step : steps) {
      if (step.implied && step.type == SpanType.AGENT) {
        implied.putIfAbsent(new Seat(step.parent, step.get(Fact.AGENT_NAME)), step);
      }
    }
    for (Step step : implied.isEmpty() ? List.<Step>of() : steps) {
      Step working = implied.get(new Seat(step.parent, step.get(Fact.AGENT_NAME)));
      if (working != null
          && step.type == SpanType.AGENT
          && !step.implied
          && step.typedBelow.isEmpty()) {
        working.absorb(step);
      }
    }
  }

  /** The innermost spans are the real calls: a wrapper may cover several attempts. */
  private static void foldGeneration(Step wrapper, Map<Step, Calls> wrapped) {
    Step last = null;
    Usage inner = Usage.NONE;
    int count = 0;
    for (Step step : wrapper.typedBelow) {
      // One that starts after the wrapper's end merely inherited its context.
      if (step.facts.type() == SpanType.GENERATION
          && step.facts.startNanos() <= wrapper.facts.endNanos()) {
        Calls calls = wrapped.getOrDefault(step, new Calls(step, 1, step.reported));
        last = Step.later(last, calls.last());
        inner = inner.plus(calls.usage());
        count += calls.count();
      }
    }
    if (last == null) {
      return;
    }
    last.absorb(wrapper);
    last.failed |= wrapper.failed;
    if (!inner.isKnown()
        || (count == 1 && inner.known() > 0 && wrapper.reported.known() > inner.known())) {
      last.reported = wrapper.reported;
      inner = wrapper.reported;
    }
    wrapper.reported = Usage.NONE;
    wrapped.put(wrapper, new Calls(last, count, inner));
  }

  /** The outermost span is the call that the agent made; the others are its way to a server. */
  private static void foldTool(Step call) {
    var layer = call.typedBelow;
    while (!layer.isEmpty()) {
      Step last = null;
      for (Step step : layer) {
        if (step.type == SpanType.TOOL && isSameTool(call, step)) {
          call.absorb(step);
          last = Step.later(last, step);
        }
      }
      if (last == null) {
        return;
      }
      call.failed |= last.failed;
      layer =
          layer.stream()
              .filter(step -> step.absorbedBy == call)
              .flatMap(twin -> twin.typedBelow.stream())
              .toList();
    }
  }

  private static boolean isSameTool(Step outer, Step inner) {
    String outerId = outer.facts.get(Fact.TOOL_CALL_ID);
    String innerId = inner.facts.get(Fact.TOOL_CALL_ID);
    if (outerId != null && innerId != null && (outerId.equals(innerId) || !inner.isMcp())) {
      return outerId.equals(innerId);
    }
    String outerName = outer.facts.get(Fact.TOOL_NAME);
    String innerName = inner.facts.get(Fact.TOOL_NAME);
    // Frameworks put a server's name before the names of its tools.
    return agree(outerName, innerName)
        || (inner.isMcp()
            && outerName != null
            && innerName != null
            && isPrefixed(outerName, innerName));
  }

  private static boolean isPrefixed(String name, String bare) {
    int at = name.length() - bare.length();
    return at > 0 && name.endsWith(bare) && !Character.isLetterOrDigit(name.charAt(at - 1));
  }

  /** A remote or wrapped agent is reported twice, and the outer span holds nothing else. */
  private static void foldAgent(Step outer) {
    for (Step at = outer; at.typedBelow.size() == 1; ) {
      Step inner = at.typedBelow.get(0);
      if (inner.type != SpanType.AGENT
          || !((inner.implied && !at.implied) || isSameAgent(at, inner))) {
        return;
      }
      outer.absorb(inner);
      outer.failed |= inner.failed;
      at = inner;
    }
  }

  private static boolean isSameAgent(Step outer, Step inner) {
    return (inner.facts.origin() != outer.facts.origin() || inner.facts.remoteParent())
        && agree(outer.facts.get(Fact.AGENT_NAME), inner.facts.get(Fact.AGENT_NAME))
        && agree(outer.facts.get(Fact.AGENT_ID), inner.facts.get(Fact.AGENT_ID));
  }

  private static boolean agree(@Nullable String one, @Nullable String other) {
    return one == null || other == null || one.equals(other);
  }
}
