package dev.turngate.turn;

import dev.turngate.dialect.Enriched;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.Metadata;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.TraceId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a turn's summary off its finished tree. */
final class Summariser {
  /** Subagents often make up ids of their own, so the one nearest the top wins. */
  private static final Comparator<Step> NEAREST_THE_TOP =
      Comparator.<Step, Boolean>comparing(step -> !step.top.isEntry())
          .thenComparingInt(step -> step.depth)
          .thenComparing(Step.BY_START);

  static final Comparator<Step> BY_SESSION_KEY =
      Comparator.<Step>comparingInt(step -> step.facts.sessionRank())
          .thenComparing(NEAREST_THE_TOP);

  private final List<Step> steps;

  /** The steps, and what was said of the trace itself as if it were a span above them all. */
  private final List<Step> sources;

  private @Nullable Step firstRoot;
  private @Nullable Step lastRoot;
  private boolean entered;
  private long start = Long.MAX_VALUE;
  private final long end;

  Summariser(List<Step> steps, @Nullable Facts ofTrace) {
    this.steps = steps;
    end = TurnEnd.of(steps);
    sources = new ArrayList<>(steps);
    if (ofTrace != null) {
      var trace = new Step(ofTrace);
      trace.depth = -1;
      sources.add(trace);
    }
    for (Step step : steps) {
      start = step.facts.startNanos() > 0 ? Math.min(start, step.facts.startNanos()) : start;

      entered |= step.isEntry();
      if (step.root == step) {
        firstRoot = Step.earlier(firstRoot, step);
        lastRoot = Step.later(lastRoot, step);
      }
    }
  }

  Summary summarise(TraceId traceId, Usage usage, Cost cost) {
    Step stopped = causeOf(stoppedAt());
    return new Summary(
        Objects.requireNonNullElseGet(
            first(Fact.SESSION_ID, BY_SESSION_KEY), () -> Enriched.SESSION_PREFIX + traceId.hex()),
        Objects.requireNonNullElseGet(
            nearestTheTop(Fact.TURN_ID), () -> Enriched.TURN_PREFIX + traceId.hex()),
        stopped != null ? stopped.outcome() : entered ? Outcome.COMPLETED : Outcome.INCOMPLETE,
        Math.min(start, end),
        end,
        usage,
        cost,
        firstRoot == null ? sources.get(0).service() : firstRoot.agentId(),
        firstRoot == null ? null : firstRoot.get(Fact.AGENT_NAME),
        model(),
        stopped == null || !stopped.failed ? null : stopped.get(Fact.ERROR),
        Figures.of(figure -> figure.of(steps)),
        metadata());
  }

  @Nullable String nearestTheTop(Fact fact) {
    return first(fact, NEAREST_THE_TOP);
  }

  private @Nullable String first(Fact fact, Comparator<Step> order) {
    Step best = null;
    for (Step step : sources) {
      if (step.facts.get(fact) != null && (best == null || order.compare(step, best) < 0)) {
        best = step;
      }
    }
    return best == null ? null : best.facts.get(fact);
  }

  private Map<String, String> metadata() {
    var withMetadata = new ArrayList<Step>();
    for (Step step : sources) {
      if (!step.facts.metadata().isEmpty()) {
        withMetadata.add(step);
      }
    }
    withMetadata.sort(NEAREST_THE_TOP);
    var merged = new Metadata();
    withMetadata.forEach(source -> source.facts.metadata().forEach(merged::put));
    return merged.pairs();
  }

  /**
   * Returns the step that failed or cancelled the turn: the last-ending root, else a workflow
   * around it, else its last generation. It is never a tool.
   */
  private @Nullable Step stoppedAt() {
    Step generation = null;
    Step workflow = null;
    for (Step step : steps) {
      if (step.type == SpanType.GENERATION && step.agent == lastRoot) {
        generation = Step.later(generation, step);
      } else if (step.agent == null && Fact.WORKFLOW.equals(step.get(Fact.ACTIVITY))) {
        workflow = Step.later(workflow, step);
      }
    }
    Step outer =
        workflow != null
                && (workflow.failed ? lastRoot == null || !lastRoot.failed : !isStopped(lastRoot))
            ? workflow
            : lastRoot;
    if (outer == null || !isStopped(outer)) {
      return isStopped(generation) ? generation : null;
    }
    boolean callSaysWhy =
        outer.failed && outer.get(Fact.ERROR) == null && generation != null && generation.failed;
    return callSaysWhy ? generation : outer;
  }

  /** A timeout cancels the work below it, and only the span that waited says why. */
  private static @Nullable Step causeOf(@Nullable Step stopped) {
    for (Step above = stopped; above != null; above = above.parent) {
      if (above.failed && (above == stopped || above.get(Fact.ERROR) != null)) {
        return above;
      }
    }
    return stopped;
  }

  private static boolean isStopped(@Nullable Step step) {
    return step != null && step.outcome() != Outcome.COMPLETED;
  }

  /** The root's latest call's, else what the root says, else the latest of any span. */
  private @Nullable String model() {
    Step source = null;
    int bestRank = -1;
    for (Step step : steps) {
      int rank = (step.agent == firstRoot ? 2 : 0) + (step.type == SpanType.GENERATION ? 1 : 0);
      if (step.type != SpanType.OTHER && step.get(Fact.MODEL) != null && rank >= bestRank) {
        source = rank > bestRank ? step : Step.later(source, step);
        bestRank = rank;
      }
    }
    return source == null ? null : source.get(Fact.MODEL);
  }
}
