package dev.turngate.turn;

import dev.turngate.dialect.Enriched;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.TraceId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads a turn's summary off its finished tree. */
final class Summariser {
  /** Subagents often make up ids of their own, so the one nearest the top wins. */
  private static final Comparator<Step> NEAREST_THE_TOP =
      Comparator.<Step, Boolean>comparing(step -> !step.top.isEntry())
          .thenComparingInt(step -> step.depth)
          .thenComparing(Step.BY_START);

  private static final Comparator<Step> BY_SESSION_KEY =
      Comparator.<Step>comparingInt(step -> step.facts.sessionRank())
          .thenComparing(NEAREST_THE_TOP);

  private static final Comparator<Step> LATEST = Step.BY_END.reversed();

  private final List<Step> steps;

  /** The steps, and what was said of the trace itself as if it were a span above them all. */
  private final List<Step> speakers;

  Summariser(List<Step> steps, @Nullable Facts ofTrace) {
    this.steps = steps;
    speakers = new ArrayList<>(steps);
    if (ofTrace != null) {
      var trace = new Step(ofTrace);
      trace.depth = -1;
      speakers.add(trace);
    }
  }

  Summary summarise(TraceId traceId, Usage usage, Cost cost, int loops) {
    long start = Long.MAX_VALUE;
    long end = 0;
    for (Step step : steps) {
      start = step.facts.startNanos() > 0 ? Math.min(start, step.facts.startNanos()) : start;
      end = Math.max(end, step.facts.endNanos());
    }
    Step root = first(Step.BY_START, step -> step.root == step);
    Step failure = failure();
    boolean entered = first(Step.BY_START, Step::isEntry) != null;
    return new Summary(
        id(Fact.SESSION_ID, BY_SESSION_KEY, Enriched.SESSION_PREFIX + traceId.hex()),
        id(Fact.TURN_ID, NEAREST_THE_TOP, Enriched.TURN_PREFIX + traceId.hex()),
        failure != null ? Outcome.FAILED : entered ? Outcome.COMPLETED : Outcome.INCOMPLETE,
        Math.min(start, end),
        end,
        usage,
        cost,
        root == null ? speakers.get(0).service() : root.agentId(),
        root == null ? null : root.get(Fact.AGENT_NAME),
        model(root),
        failure == null ? null : failure.get(Fact.ERROR),
        new Summary.Counts(
            steps.size(),
            count(SpanType.AGENT),
            count(SpanType.GENERATION),
            count(SpanType.TOOL),
            errors(),
            loops),
        metadata());
  }

  private String id(Fact fact, Comparator<Step> order, String standIn) {
    return speakers.stream()
        .filter(step -> step.facts.get(fact) != null)
        .min(order)
        .map(step -> step.facts.get(fact))
        .orElse(standIn);
  }

  private Map<String, String> metadata() {
    Map<String, String> merged = new TreeMap<>();
    speakers.stream()
        .filter(step -> !step.facts.metadata().isEmpty())
        .sorted(NEAREST_THE_TOP)
        .flatMap(step -> new TreeMap<>(step.facts.metadata()).entrySet().stream())
        .takeWhile(pair -> merged.size() < Facts.MAX_METADATA)
        .forEach(pair -> merged.putIfAbsent(pair.getKey(), pair.getValue()));
    return merged;
  }

  /** The last-ending root if it failed, else its last generation if that did. Never a tool. */
  private @Nullable Step failure() {
    Step root = first(LATEST, step -> step.root == step);
    Step generation = first(LATEST, step -> step.type == SpanType.GENERATION && step.agent == root);
    if (generation != null && generation.failed) {
      return root != null && root.failed && root.get(Fact.ERROR) != null ? root : generation;
    }
    return root != null && root.failed ? root : null;
  }

  /** The root's latest call's, else what the root says, else the latest of any span. */
  private @Nullable String model(@Nullable Step root) {
    Comparator<Step> best =
        Comparator.<Step, Boolean>comparing(step -> step.agent != root)
            .thenComparing(step -> step.type != SpanType.GENERATION)
            .thenComparing(LATEST);
    Step source = first(best, step -> step.type != SpanType.OTHER && step.get(Fact.MODEL) != null);
    return source == null ? null : source.get(Fact.MODEL);
  }

  private long errors() {
    return steps.stream().filter(step -> step.failed && step.type != SpanType.OTHER).count();
  }

  private long count(SpanType type) {
    long count = 0;
    for (Step step : steps) {
      count += step.type == type ? 1 : 0;
    }
    return count;
  }

  private @Nullable Step first(Comparator<Step> order, Predicate<Step> wanted) {
    Step first = null;
    for (Step step : steps) {
      if (wanted.test(step) && (first == null || order.compare(step, first) < 0)) {
        first = step;
      }
    }
    return first;
  }
}
