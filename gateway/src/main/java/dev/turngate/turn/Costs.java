package dev.turngate.turn;

import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import dev.turngate.price.Price;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Prices the tokens where {@link Tokens} counted them. */
final class Costs {
  private Costs() {}

  /** Sets each step's cost and each agent's own, and returns the turn's. */
  static Cost count(List<Step> parentsFirst) {
    nameModels(parentsFirst);
    Cost total = Cost.NONE;
    for (Step step : parentsFirst) {
      step.covered = step.counted.isKnown() || (step.parent != null && step.parent.covered);
      if (step.counted.isKnown() || (step.type == SpanType.GENERATION && !step.covered)) {
        price(step);
      }
      total = total.plus(step.cost);
      if (step.agent != null) {
        step.agent.ownCost = step.agent.ownCost.plus(step.cost);
      }
    }
    return total;
  }

  private static void price(Step step) {
    Price price = step.modelFrom.price;
    boolean isOwnPrice = price != null && !price.isListed();
    // The cost that an agent reports covers its subagents, whose tokens are priced where they
    // count.
    boolean coversOnlyThis = step.type == SpanType.GENERATION || !step.countedBelow.isKnown();
    if (!isOwnPrice && step.reportedCost >= 0 && coversOnlyThis) {
      step.cost = new Cost(step.reportedCost, false);
      step.costSource = CostSource.REPORTED;
    } else {
      step.cost = Cost.of(step.counted, price);
      step.costSource =
          step.cost.nanos() < 0 ? null : isOwnPrice ? CostSource.CONFIGURED : CostSource.LIST;
    }
  }

  /** A total on a span that names no model is of its agent's calls, if they all used one. */
  private static void nameModels(List<Step> steps) {
    List<Step> totals = new ArrayList<>();
    for (Step step : steps) {
      if (step.counted.isKnown()
          && step.type != SpanType.GENERATION
          && step.get(Fact.MODEL) == null) {
        totals.add(step);
      }
    }
    Map<@Nullable Step, Step> calls = new HashMap<>();
    Set<@Nullable Step> mixed = new HashSet<>();
    for (Step call : totals.isEmpty() ? totals : steps) {
      if (call.type == SpanType.GENERATION
          && !Objects.equals(
              calls.computeIfAbsent(call.agent, first -> call).get(Fact.MODEL),
              call.get(Fact.MODEL))) {
        mixed.add(call.agent);
      }
    }
    for (Step total : totals) {
      total.modelFrom =
          mixed.contains(total.agent) ? total : calls.getOrDefault(total.agent, total);
    }
  }
}
