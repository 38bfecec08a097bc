package dev.turngate.dialect;

import static dev.turngate.dialect.Place.instructions;

import dev.turngate.otlp.Key;
import java.util.List;

/** Strands Agents: GenAI attributes, some of which do not mean what they should. */
final class Strands implements Dialect {
  private static final String FRAMEWORK = "strands-agents";
  private static final Key TOOL_STATUS = Key.of("gen_ai.tool.status");

  @Override
  public void read(Reading span) {
    if (!span.span().scopeName().startsWith("strands") && !FRAMEWORK.equals(GenAi.provider(span))) {
      return;
    }
    span.type(GenAi.type(span));
    if (FRAMEWORK.equals(GenAi.provider(span))) {
      span.lacks(Fact.PROVIDER);
    }
    if (span.is(SpanType.AGENT)) {
      span.coverage(Coverage.LIFETIME);
    }
    if ("error".equals(span.text(TOOL_STATUS))) {
      span.fail(null);
    }
  }

  @Override
  public List<Place> content() {
    return List.of(instructions("system_prompt"));
  }
}
