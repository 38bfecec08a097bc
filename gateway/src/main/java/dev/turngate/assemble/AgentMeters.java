package dev.turngate.assemble;

import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Outcome;
import dev.turngate.turn.Step;
import dev.turngate.turn.Summary;
import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnState;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/**
 * What agents do, counted before any route or sample. A counter cannot go back, so an amendment
 * adds what the turn as a whole has gained, and takes nothing away.
 */
final class AgentMeters {
  private static final String UNKNOWN_AGENT = "_unknown";
  private static final Duration[] BUCKETS =
      LongStream.of(
              50, 100, 250, 500, 1000, 2500, 5000, 10_000, 20_000, 40_000, 80_000, 160_000, 300_000,
              600_000, 1_800_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  /** One figure that steps add to their turn. */
  private record Amount(ToLongFunction<Step> of, double unit, Series<Counter> series) {}

  private final Map<Outcome, Series<Counter>> turns = new EnumMap<>(Outcome.class);
  private final Series<Counter> stalled;
  private final Series<Timer> turnTime;
  private final Series<Timer> generationTime;
  private final Series<Timer> toolTime;
  private final Series<Counter> toolErrors;
  private final Series<Counter> loops;
  private final List<Amount> amounts;
  private final MeterRegistry registry;

  AgentMeters(MeterRegistry registry) {
    this.registry = registry;
    for (Outcome outcome : Outcome.values()) {
      turns.put(
          outcome,
          counters(
              "turns", "Turns, as they turned out", Tags.of("outcome", outcome.label()), "agent"));
    }
    stalled =
        counters("turns.stalled", "Turns that were released without their top span", Tags.empty());
    turnTime = timers("turn", "agent");
    generationTime = timers("generation", "model");
    toolTime = timers("tool", "tool", "mcp_server");
    toolErrors =
        counters("tool.errors", "Tool calls that failed", Tags.empty(), "tool", "mcp_server");
    loops =
        counters(
            "loops", "Tools called again and again with the same arguments", Tags.empty(), "agent");
    amounts =
        List.of(
            tokens("input", Usage::input),
            tokens("output", Usage::output),
            new Amount(
                step -> step.counted().cacheRead(),
                1,
                counters(
                    "cached.tokens",
                    "Input tokens that were read from a cache",
                    Tags.empty(),
                    "agent",
                    "model")),
            new Amount(
                step -> step.countedCost().nanos(),
                1e-9,
                counters("cost", "What the priced tokens cost", Tags.empty(), "agent", "model")));
  }

  private Amount tokens(String type, ToLongFunction<Usage> count) {
    return new Amount(
        step -> count.applyAsLong(step.counted()),
        1,
        counters("tokens", "Each agent's own tokens", Tags.of("type", type), "agent", "model"));
  }

  private Series<Counter> counters(String name, String description, Tags fixed, String... labels) {
    return new Series<>(
        tags ->
            Counter.builder("turngate.agent." + name)
                .description(description)
                .tags(tags.and(fixed))
                .register(registry),
        labels);
  }

  private Series<Timer> timers(String what, String... labels) {
    return new Series<>(
        tags ->
            Timer.builder("turngate.agent." + what + ".duration")
                .description("How long each " + what + " took")
                .serviceLevelObjectives(BUCKETS)
                .tags(tags)
                .register(registry),
        labels);
  }

  /** Counts what a release adds. The turn itself counts once, when it first is final. */
  void count(TurnUpdate update, TurnState state, boolean hasTop) {
    Turn before = update.before;
    Turn now = update.turn;
    Summary summary = now.summary();
    if (!summary.isAgentWork() || update.isForgotten) {
      return;
    }
    String project = update.key.project();
    String rootAgent = hasTop ? summary.agentId() : UNKNOWN_AGENT;
    if (state == TurnState.STALLED && !update.history.states.contains(state)) {
      stalled.of(project, "", "").increment();
    }
    if (state == TurnState.FINAL && !update.history.states.contains(state)) {
      Objects.requireNonNull(turns.get(summary.outcome())).of(project, rootAgent, "").increment();
      turnTime
          .of(project, rootAgent, "")
          .record(summary.endNanos() - summary.startNanos(), TimeUnit.NANOSECONDS);
    }
    long moreLoops =
        summary.figures().get(Figure.LOOPS)
            - (before == null ? 0 : before.summary().figures().get(Figure.LOOPS));
    if (moreLoops > 0) {
      loops.of(project, rootAgent, "").increment((double) moreLoops);
    }
    var generations = new Gains(before, now, AgentMeters::generations);
    var tools = new Gains(before, now, AgentMeters::tools);
    var errors = new Gains(before, now, AgentMeters::toolErrors);
    var gains = new ArrayList<Gains>(amounts.size());
    for (Amount amount : amounts) {
      gains.add(new Gains(before, now, amount.of()));
    }
    for (Step step : now.steps()) {
      if (step.type() == SpanType.GENERATION && generations.of(step) > 0) {
        generationTime
            .of(project, step.countedModel(), "")
            .record(step.durationNanos(), TimeUnit.NANOSECONDS);
      }
      if (step.type() == SpanType.TOOL && tools.of(step) > 0) {
        toolTime
            .of(project, step.toolName(), server(step))
            .record(step.durationNanos(), TimeUnit.NANOSECONDS);
      }
      if (step.outcome() == Outcome.FAILED && errors.of(step) > 0) {
        toolErrors.of(project, step.toolName(), server(step)).increment();
      }
      for (int i = 0; step.counted().isKnown() && i < amounts.size(); i++) {
        long gain = gains.get(i).of(step);
        if (gain > 0) {
          Step agent = step.agent();
          amounts
              .get(i)
              .series()
              .of(project, agent == null ? rootAgent : agent.agentId(), step.countedModel())
              .increment(gain * amounts.get(i).unit());
        }
      }
    }
  }

  private static long generations(Step step) {
    return step.type() == SpanType.GENERATION ? 1 : 0;
  }

  private static long tools(Step step) {
    return step.type() == SpanType.TOOL ? 1 : 0;
  }

  private static long toolErrors(Step step) {
    return step.outcome() == Outcome.FAILED ? tools(step) : 0;
  }

  private static String server(Step tool) {
    return Objects.requireNonNullElse(tool.get(Fact.MCP_SERVER), "");
  }
}
