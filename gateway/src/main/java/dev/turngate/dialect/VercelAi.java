package dev.turngate.dialect;

import static dev.turngate.dialect.Place.input;
import static dev.turngate.dialect.Place.output;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.Slice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The Vercel AI SDK's {@code ai.*} spans. From version 7 it can write GenAI ones instead. */
final class VercelAi implements Dialect {
  private static final Key OPERATION = Key.of("ai.operationId");
  private static final Key FUNCTION_ID = Key.of("ai.telemetry.functionId");
  private static final Key MODEL = Key.of("ai.model.id");
  private static final Key PROVIDER = Key.of("ai.model.provider");
  private static final Key PROVIDER_METADATA = Key.of("ai.response.providerMetadata");
  private static final Key FINISH_REASON = Key.of("ai.response.finishReason");
  private static final Key TOOL_NAME = Key.of("ai.toolCall.name");
  private static final Key TOOL_CALL_ID = Key.of("ai.toolCall.id");
  private static final Key[] METADATA = Key.all("ai.", "telemetry.metadata.", "settings.context.");
  private static final Key[] SESSION =
      Key.all("ai.", "telemetry.metadata.sessionId", "settings.context.sessionId");
  private static final Key REASONING = Key.of("ai.usage.outputTokenDetails.reasoningTokens");
  private static final Key UNCACHED = Key.of("ai.usage.inputTokenDetails.noCacheTokens");
  private static final Key[] INPUT = Key.all("ai.usage.", "inputTokens", "promptTokens");
  private static final UsageKeys USAGE =
      new UsageKeys(
          "ai.usage.",
          "inputTokens promptTokens",
          "outputTokens completionTokens",
          "inputTokenDetails.cacheReadTokens cachedInputTokens",
          "inputTokenDetails.cacheWriteTokens",
          "outputTokenDetails.reasoningTokens reasoningTokens",
          "totalTokens");

  @Override
  public void read(Reading span) {
    String operation = span.text(OPERATION);
    if (operation == null && !span.span().scopeName().equals("gen_ai")) {
      return;
    }
    span.type(operation == null ? GenAi.type(span) : type(operation));
    span.session(SESSION);
    if (span.is(SpanType.TOOL)) {
      span.read(Fact.TOOL_NAME, TOOL_NAME);
      span.read(Fact.TOOL_CALL_ID, TOOL_CALL_ID);
    } else if (span.isStep()) {
      if (span.is(SpanType.AGENT)) {
        span.read(Fact.AGENT_NAME, FUNCTION_ID);
        for (Key prefix : METADATA) {
          span.attributes().forEachUnder(prefix, span::metadata);
        }
      }
      span.read(Fact.MODEL, MODEL);
      String provider = span.text(PROVIDER); // Such as "openai.chat".
      span.set(Fact.PROVIDER, provider == null ? null : provider.split("\\.", 2)[0]);
      span.usage(usage(span));
      if ("error".equals(span.text(FINISH_REASON))) {
        span.fail(null); // A stream that breaks off sets no status.
      }
    }
  }

  private static @Nullable SpanType type(String operation) {
    return switch (operation) {
      case "ai.generateText", "ai.streamText", "ai.generateObject", "ai.streamObject" ->
          SpanType.AGENT;
      case "ai.toolCall" -> SpanType.TOOL;
      default ->
          operation.endsWith(".doGenerate") || operation.endsWith(".doStream")
              ? SpanType.GENERATION
              : null;
    };
  }

  /**
   * Before version 6, the counts are as each provider gives them, and its metadata has the rest.
   */
  private static Usage usage(Reading span) {
    Usage sent = USAGE.read(span);
    if (!sent.isKnown()) { // In the GenAI format, only the details are under its own names.
      return GenAi.usage(span).withReasoning(span.attributes().count(REASONING));
    }
    Usage whole = ofProvider(span, sent);
    return whole.known() > sent.known()
        ? whole
        : whole.total() == sent.total() ? sent.withDetailsOf(whole) : sent;
  }

  private static Usage ofProvider(Reading span, Usage sent) {
    Slice metadata = span.utf8(PROVIDER_METADATA);
    return switch (String.valueOf(span.get(Fact.PROVIDER))) {
      case "openai", "azure" -> sent;
      case "amazon-bedrock" -> {
        // From version 6 the input has the cache, and this detail says what is left of it.
        long written =
            Json.count(Json.members(metadata, "bedrock"), "bedrock/usage/cacheWriteInputTokens");
        var all = span.attributes();
        yield all.has(UNCACHED)
            ? sent
            : Usage.of(all.count(INPUT), sent.output(), sent.cacheRead(), written, sent.reasoning())
                .withCacheAdded();
      }
      default -> {
        JsonNode anthropic = Json.members(metadata, "anthropic").at("/anthropic/usage");
        Usage raw = UsageObjects.standard(anthropic);
        // A stream's raw usage is from its start, when there was no output yet.
        yield raw.isKnown()
            ? Usage.of(
                raw.input(), sent.output(), raw.cacheRead(), raw.cacheWrite(), sent.reasoning())
            : UsageObjects.gemini(Json.embedded(metadata, "usageMetadata"));
      }
    };
  }

  @Override
  public List<Place> content() {
    return List.of(
        input("ai.prompt.messages"),
        input("ai.toolCall.args"),
        input("ai.prompt"),
        output("ai.toolCall.result"),
        output("ai.response."),
        input("ai.value"),
        input("ai.values"));
  }
}
