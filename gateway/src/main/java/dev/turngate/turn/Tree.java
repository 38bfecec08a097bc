package dev.turngate.turn;

import dev.turngate.dialect.Facts;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Hangs spans under their parents, however broken the links are. Nothing here recurses. */
final class Tree {
  private static final int UNSEEN = -1;
  private static final int ON_PATH = -2;

  private Tree() {}

  /** Returns a step for each span: parents before their children, and otherwise by start. */
  static List<Step> of(List<Facts> spans) {
    var steps = new ArrayList<Step>(spans.size());
    Map<Long, Step> byId = new HashMap<>(spans.size() * 2);
    for (Facts facts : spans) {
      var step = new Step(facts);
      step.depth = UNSEEN;
      steps.add(step);
      byId.put(facts.spanId(), step);
    }
    steps.sort(Step.BY_START);
    for (Step step : steps) {
      step.parent = byId.get(step.facts.parentId());
    }

    ImpliedAgents.mark(steps);

    var ordered = new ArrayList<Step>(steps.size());
    var path = new ArrayDeque<Step>();
    for (Step step : steps) {
      // Climbs to a step that is placed already, then places the path from the top down.
      for (Step at = step; at != null && at.depth == UNSEEN; at = at.parent) {
        at.depth = ON_PATH;
        path.push(at);
        if (at.parent != null && at.parent.depth == ON_PATH) {
          at.parent = null; // A cycle. The sort above makes this the same cut every time.
        }
      }
      while (!path.isEmpty()) {
        Step next = path.pop();
        next.depth = next.parent == null ? 0 : next.parent.depth + 1;
        next.top = next.parent == null ? next : next.parent.top;
        ordered.add(next);
      }
    }
    return ordered;
  }
}
