package dev.turngate.dialect;

import static dev.turngate.dialect.Place.copy;
import static dev.turngate.dialect.Place.input;
import static dev.turngate.dialect.Place.output;

import dev.turngate.otlp.Key;
import java.util.List;

/** pydantic-ai: GenAI attributes, but for its older formats and its totals. */
final class PydanticAi implements Dialect {
  private static final Key AGENT_NAME = Key.of("agent_name");
  private static final Key MODEL = Key.of("model_name");
  private static final Key METADATA = Key.of("metadata");
  private static final UsageKeys TOTAL = UsageKeys.standard("gen_ai.aggregated_usage.");

  @Override
  public void read(Reading span) {
    if (!span.span().scopeName().equals("pydantic-ai")) {
      return;
    }
    span.type(
        switch (span.name()) {
          case "agent run" -> SpanType.AGENT;
          case "running tool", "running output function" -> SpanType.TOOL;
          default -> GenAi.type(span);
        });
    if (span.is(SpanType.AGENT)) {
      span.read(Fact.AGENT_NAME, AGENT_NAME);
      span.read(Fact.MODEL, MODEL);
      span.metadata(span.json(METADATA));
      // In some releases it includes a subagent that was handed the same usage object.
      span.coverage(Coverage.SUBTREE);
      span.usage(TOTAL.read(span));
    }
  }

  @Override
  public List<Place> content() {
    return List.of(
        input("tool_arguments"),
        input("pydantic_ai.all_messages"),
        output("tool_response"),
        output("final_result"),
        copy("all_messages_events"),
        copy("model_request_parameters"));
  }
}
