package dev.turngate.dialect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.Key;
import java.util.List;
import java.util.Objects;

/** Genkit, whose attributes are all its own. A flow stands for an agent. */
final class Genkit implements Dialect {
  private static final Key TYPE = Key.of("genkit:type");
  private static final Key SUBTYPE = Key.of("genkit:metadata:subtype");
  private static final Key NAME = Key.of("genkit:name");
  private static final Key OUTPUT = Key.of("genkit:output");
  private static final Key STATE = Key.of("genkit:state");
  private static final Key[] SESSION = Key.all("genkit:", "sessionId", "metadata:sessionId");

  @Override
  public void read(Reading span) {
    if (!span.attributes().has(TYPE)) {
      return;
    }
    span.session(SESSION);
    switch (String.valueOf(span.text(span.attributes().has(SUBTYPE) ? SUBTYPE : TYPE))) {
      case "flow", "agent" -> {
        span.type(SpanType.AGENT);
        span.read(Fact.AGENT_NAME, NAME);
      }
      case "tool", "tool.v2" -> {
        span.type(SpanType.TOOL);
        span.read(Fact.TOOL_NAME, NAME);
      }
      case "model" -> readModelCall(span);
      default -> span.type(SpanType.OTHER);
    }
    if ("error".equals(span.text(STATE))) {
      span.fail(span.span().statusMessage());
    }
  }

  private static void readModelCall(Reading span) {
    span.type(SpanType.GENERATION);
    String[] name = Objects.requireNonNullElse(span.text(NAME), "").split("/", 2);
    span.set(Fact.MODEL, name[name.length - 1]);
    span.set(Fact.PROVIDER, name.length == 2 ? name[0] : null);
    JsonNode usage = Json.members(span.utf8(OUTPUT), "usage").path("usage");
    span.usage(
        Usage.of(
                Json.count(usage, "inputTokens"),
                Json.count(usage, "outputTokens"),
                Json.count(usage, "cachedContentTokens"),
                Usage.UNKNOWN,
                Json.count(usage, "thoughtsTokens"))
            .reconciled(Json.count(usage, "totalTokens")));
  }

  @Override
  public List<Place> content() {
    return List.of(
        Place.input("genkit:input"),
        Place.output("genkit:output"),
        Place.copy("genkit:metadata:context"));
  }
}
