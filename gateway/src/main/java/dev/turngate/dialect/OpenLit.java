package dev.turngate.dialect;

import dev.turngate.otlp.Key;

/** OpenLIT's instrumentation of LangChain and LangGraph, which calls every node an agent. */
final class OpenLit implements Dialect {
  private static final Key WORKFLOW = Key.of("gen_ai.workflow.name");

  @Override
  public void read(Reading span) {
    if (!span.span().scopeName().startsWith("openlit")) {
      return;
    }
    String provider = GenAi.provider(span);
    if ("langgraph".equals(provider)) {
      switch (String.valueOf(span.text(GenAi.OPERATION))) {
        case "invoke_workflow" -> {
          span.type(SpanType.AGENT);
          span.read(Fact.AGENT_NAME, WORKFLOW);
        }
        case "invoke_agent" ->
            span.type(
                span.isNormalized() && span.attributes().has(WORKFLOW) ? null : SpanType.OTHER);
        default -> {}
      }
    } else if (provider != null && provider.equals(span.text(GenAi.REQUEST_MODEL))) {
      span.read(Fact.MODEL, GenAi.RESPONSE_MODEL); // The request names only the provider.
    }
  }
}
