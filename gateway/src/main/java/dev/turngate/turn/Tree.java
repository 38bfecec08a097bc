package dev.turngate.turn;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Hangs spans under their parents, however broken the links are. Nothing here recurses. */
final class Tree {
  private static final int UNSEEN = -1;
  private static final int ON_PATH = -2;

  private Tree() {}

  /** Returns the steps with parents before their children, and otherwise by start. */
  static List<Step> of(Map<Long, Step> byId) {
    var steps = new ArrayList<>(byId.values());
    steps.sort(Step.BY_START);
    for (Step step : steps) {
      step.depth = UNSEEN;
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
