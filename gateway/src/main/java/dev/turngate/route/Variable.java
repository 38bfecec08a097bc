package dev.turngate.route;

import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Outcome;
import dev.turngate.turn.Step;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a condition can read.
 *
 * @param path its name in a condition, such as {@code turn.agent}
 * @param ofTurn reads it from agent work, and returns null if it is unknown
 * @param ofPlainTrace the same for a trace with no agent work
 */
record Variable(
    String path,
    CelType type,
    Function<Subject, @Nullable Object> ofTurn,
    Function<Subject, @Nullable Object> ofPlainTrace) {
  static final String PROJECT = "turn.project";

  private static final CelType TEXT = SimpleType.STRING;
  private static final CelType NAMES = ListType.create(TEXT);
  private static final CelType PAIRS = MapType.create(TEXT, TEXT);

  static final List<Variable> ALL =
      Stream.concat(
              Stream.of(
                  ofAnyTrace("project", TEXT, turn -> turn.key().project()),
                  ofAnyTrace(
                      "service",
                      TEXT,
                      turn -> turn.top().map(step -> step.get(Fact.SERVICE)).orElse(null)),
                  ofAnyTrace(
                      "resource", PAIRS, turn -> turn.top().map(turn.resource()).orElse(null)),
                  ofAgentWork("session", TEXT, Subject::session),
                  ofAgentWork("metadata", PAIRS, turn -> turn.summary().metadata()),
                  ofAgentWork("agent", TEXT, Subject::agent),
                  new Variable(
                      "turn.outcome",
                      TEXT,
                      Subject::outcome,
                      trace ->
                          trace.failedSteps().anyMatch(Step::isEntry)
                              ? Outcome.FAILED.label()
                              : trace.outcome()),
                  ofAnyTrace("duration", SimpleType.DURATION, Subject::duration),
                  ofAnyTrace("duration_ms", SimpleType.INT, turn -> turn.duration().toMillis()),
                  ofAgentWork(
                      "has_usage", SimpleType.BOOL, turn -> turn.summary().usage().total() >= 0),
                  ofAgentWork(
                      "input_tokens",
                      SimpleType.INT,
                      turn -> Usage.orNull(turn.summary().usage().input())),
                  ofAgentWork(
                      "output_tokens",
                      SimpleType.INT,
                      turn -> Usage.orNull(turn.summary().usage().output())),
                  ofAgentWork(
                      "total_tokens",
                      SimpleType.INT,
                      turn -> Usage.orNull(turn.summary().usage().total())),
                  ofAgentWork(
                      "models",
                      NAMES,
                      turn ->
                          turn.distinct(Fact.MODEL, Set.of(SpanType.GENERATION, SpanType.AGENT))),
                  ofAgentWork(
                      "tools", NAMES, turn -> turn.distinct(Fact.TOOL_NAME, Set.of(SpanType.TOOL))),
                  ofAgentWork(
                      "mcp_servers",
                      NAMES,
                      turn -> turn.distinct(Fact.MCP_SERVER, Set.of(SpanType.TOOL))),
                  ofAgentWork("cost", SimpleType.DOUBLE, turn -> turn.summary().cost().amount()),
                  ofAgentWork(
                      "cost_partial", SimpleType.BOOL, turn -> turn.summary().cost().partial()),
                  ofAgentWork(
                      "model_time",
                      SimpleType.DURATION,
                      turn -> turn.criticalTime(SpanType.GENERATION)),
                  ofAgentWork(
                      "tool_time", SimpleType.DURATION, turn -> turn.criticalTime(SpanType.TOOL))),
              Figure.ALL.stream()
                  .filter(figure -> figure.routeName() != null)
                  .map(Variable::ofFigure))
          .toList();

  private static Variable ofAnyTrace(
      String name, CelType type, Function<Subject, @Nullable Object> read) {
    return new Variable("turn." + name, type, read, read);
  }

  private static Variable ofAgentWork(
      String name, CelType type, Function<Subject, @Nullable Object> read) {
    return new Variable("turn." + name, type, read, trace -> null);
  }

  /** Of the figures, a plain trace has only errors, and there every failed span counts. */
  private static Variable ofFigure(Figure figure) {
    return new Variable(
        "turn." + figure.routeName(),
        SimpleType.INT,
        turn -> turn.summary().figures().get(figure),
        trace -> figure == Figure.ERRORS ? Long.valueOf(trace.failedSteps().count()) : null);
  }

  /** Returns null if the value is unknown. */
  @Nullable Object read(Subject subject) {
    return (subject.summary().isAgentWork() ? ofTurn : ofPlainTrace).apply(subject);
  }
}
