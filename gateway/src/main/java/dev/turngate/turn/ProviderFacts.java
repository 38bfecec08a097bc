package dev.turngate.turn;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.ParentLink;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Says what a provider should count on each span of one delivery. Most providers sum model calls
 * alone, so a total that only an agent or an untyped span reports is carried by its last model
 * call.
 */
public final class ProviderFacts {
  /** The total of {@code reportedBy}, which stands for so many calls. */
  public record Total(Step reportedBy, int calls) {}

  private static final Fact[] NAMES = {
    Fact.AGENT_ID, Fact.AGENT_NAME, Fact.MODEL, Fact.PROVIDER, Fact.TOOL_NAME, Fact.TOOL_CALL_ID
  };

  private final Turn turn;
  private final boolean withUsage;

  /**
   * For the step that carries a total, that total. A step without a call to carry it has its own.
   */
  private final Map<Step, Total> carried = new HashMap<>();

  private final Set<Step> costIsBelow = new HashSet<>();

  /**
   * {@code leaving} says which spans are in the delivery, since a provider cannot amend the others.
   */
  public ProviderFacts(Turn turn, Supplier<Set<Long>> leaving, boolean withUsage) {
    this.turn = turn;
    this.withUsage = withUsage;
    boolean hasTotals = false;
    for (Step step : Lists.reverse(turn.steps())) {
      hasTotals |= isTotal(step);
      if (step.parent != null
          && (step.reportedCost >= 0 || (!costIsBelow.isEmpty() && costIsBelow.contains(step)))) {
        costIsBelow.add(step.parent);
      }
    }
    if (hasTotals && withUsage) {
      findCarriers(leaving.get());
    }
  }

  private static boolean isTotal(Step step) {
    return step.type != SpanType.GENERATION && step.counted.isKnown();
  }

  private void findCarriers(Set<Long> leaving) {
    Map<Step, Step> totalAbove = new HashMap<>();
    Map<Step, Step> lastCall = new HashMap<>();
    Multiset<Step> calls = HashMultiset.create();
    for (Step step : turn.steps()) {
      Step total =
          isTotal(step) ? step : step.type == SpanType.AGENT ? null : totalAbove.get(step.parent);
      if (total != null) {
        totalAbove.put(step, total);
        calls.add(total, step.type == SpanType.GENERATION ? 1 : 0);
        if (step.type == SpanType.GENERATION
            && !step.counted.isKnown()
            && leaving.contains(step.id())) {
          lastCall.merge(total, step, Step::later);
        }
      }
    }
    for (Step step : turn.steps()) {
      if (isTotal(step) && leaving.contains(step.id())) {
        carried.put(lastCall.getOrDefault(step, step), new Total(step, calls.count(step)));
      }
    }
  }

  /** Returns the facts that normalizing reads, and leaves the others empty. */
  public Facts of(Step step) {
    Total total = carried.get(step);
    Usage usage =
        total != null
            ? total.reportedBy().counted
            : withUsage && step.type == SpanType.GENERATION ? step.counted : Usage.NONE;
    Facts.Words words = namesOf(step);
    if (total != null && words.get(Fact.MODEL) == null) {
      words = words.or(namesOf(total.reportedBy().modelFrom));
    }
    words.set(Fact.USER_ID, turn.userId());
    boolean costsHere =
        step.type == SpanType.GENERATION || (step.reportedCost >= 0 && !costIsBelow.contains(step));
    Facts sent = step.facts;
    return new Facts(
        sent.spanId(),
        0,
        ParentLink.LOCAL,
        sent.startNanos(),
        sent.endNanos(),
        0,
        0,
        0,
        0,
        0,
        null,
        costsHere && withUsage ? step.reportedCost : -1,
        step.type,
        sent.failed(),
        usage,
        sent.coverage(),
        0,
        Map.of(),
        words);
  }

  private static Facts.Words namesOf(Step step) {
    var words = new Facts.Words();
    for (Fact name : NAMES) {
      words.set(name, step.get(name));
    }
    return words;
  }

  /** Returns the total that the step carries, if any. */
  public @Nullable Total totalOn(Step step) {
    return carried.get(step);
  }
}
