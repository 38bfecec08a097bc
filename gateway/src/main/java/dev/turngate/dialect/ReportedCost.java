package dev.turngate.dialect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.Value;

/** The cost that SDKs and routers put on their calls. */
final class ReportedCost implements Dialect {
  private static final Key[] AMOUNTS =
      Key.all(
          "",
          "gen_ai.usage.cost",
          "llm.cost.total",
          "cost_usd",
          "gen_ai.cost.total_cost",
          "operation.cost",
          "gen_ai.usage.total_cost");
  private static final Key LANGSMITH = Key.of("langsmith.metadata.usage_metadata");
  private static final Key VERCEL = Key.of("ai.response.providerMetadata");
  private static final Key LANGFUSE = Key.of("langfuse.observation.cost_details");
  private static final Key MLFLOW = Key.of("mlflow.llm.cost");

  @Override
  public void read(Reading span) {
    if (!span.is(SpanType.GENERATION) && !span.is(SpanType.AGENT)) {
      return;
    }
    for (Key key : AMOUNTS) {
      Value amount = span.attributes().get(key);
      span.cost(amount == null ? 0 : amount.amount());
    }
    span.cost(span.json(LANGSMITH).path("total_cost").asDouble());
    if (span.attributes().has(VERCEL)
        && String.valueOf(span.get(Fact.PROVIDER)).equals("openrouter")) {
      span.cost(
          Json.members(span.utf8(VERCEL), "openrouter").at("/openrouter/usage/cost").asDouble());
    }
    span.cost(span.json(MLFLOW).path("total_cost").asDouble());
    if (span.attributes().has(LANGFUSE)) {
      JsonNode parts = span.json(LANGFUSE);
      span.cost(
          parts.has("total")
              ? parts.get("total").asDouble()
              : parts.valueStream().mapToDouble(JsonNode::asDouble).sum());
    }
  }
}
