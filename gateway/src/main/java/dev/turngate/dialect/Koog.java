package dev.turngate.dialect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.Key;
import java.util.List;

/** JetBrains' Koog: GenAI attributes, with Anthropic's cached tokens in the response's metadata. */
final class Koog implements Dialect {
  private static final Key METADATA = Key.of("gen_ai.response.metadata");

  @Override
  public void read(Reading span) {
    if (span.attributes().has(METADATA) && UncachedInput.isOn(span)) {
      Usage sent = GenAi.usage(span);
      JsonNode cache = span.json(METADATA);
      long read = Json.count(cache, "cacheReadInputTokens");
      long written = Json.count(cache, "cacheCreationInputTokens", "cacheWriteInputTokens");
      if (Usage.add(sent.cacheRead(), sent.cacheWrite()) <= 0) {
        span.usage(
            Usage.of(sent.input(), sent.output(), read, written, sent.reasoning())
                .withCacheAdded());
      }
    }
  }

  @Override
  public List<Place> content() {
    return List.of(
        Place.instructions("system_instructions"),
        Place.input("koog.node.input"),
        Place.output("koog.node.output"),
        Place.input("koog.subgraph.input"),
        Place.output("koog.subgraph.output"));
  }
}
