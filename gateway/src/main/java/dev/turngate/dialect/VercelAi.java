package dev.turngate.dialect;

import dev.turngate.otlp.Key;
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
  private static final Key[] INPUT = Key.all("ai.usage.", "inputTokens", "promptTokens");
  private static final Key[] OUTPUT = Key.all("ai.usage.", "outputTokens", "completionTokens");
  private static final Key[] CACHE_READ =
      Key.all("ai.usage.", "inputTokenDetails.cacheReadTokens", "cachedInputTokens");
  private static final Key CACHE_WRITE = Key.of("ai.usage.inputTokenDetails.cacheWriteTokens");
  private static final Key[] REASONING =
      Key.all("ai.usage.", "outputTokenDetails.reasoningTokens", "reasoningTokens");
  private static final Key TOTAL = Key.of("ai.usage.totalTokens");

  @Override
  public void read(Reading span) {
    String operation = span.text(OPERATION);
    if (operation == null) {
      return;
    }
    span.type(type(operation));
    if (span.is(SpanType.TOOL)) {
      span.read(Fact.TOOL_NAME, TOOL_NAME);
      span.read(Fact.TOOL_CALL_ID, TOOL_CALL_ID);
    } else if (span.isStep()) {
      if (span.is(SpanType.AGENT)) {
        span.read(Fact.AGENT_NAME, FUNCTION_ID);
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

  private static Usage usage(Reading span) {
    var all = span.attributes();
    long input = all.count(INPUT);
    long cacheRead = all.count(CACHE_READ);
    long cacheWrite = all.count(CACHE_WRITE);
    if (span.is(SpanType.GENERATION) && "anthropic".equals(span.get(Fact.PROVIDER))) {
      // Before version 6, Anthropic's input is passed on as it comes: without cached tokens.
      var raw = Json.members(span, PROVIDER_METADATA, "anthropic").at("/anthropic/usage");
      if (input >= 0 && Json.count(raw, "input_tokens") == input) {
        cacheRead = Json.count(raw, "cache_read_input_tokens");
        cacheWrite = Json.count(raw, "cache_creation_input_tokens");
        input = Usage.add(input, Usage.add(cacheRead, cacheWrite));
      }
    }
    return Usage.of(input, all.count(OUTPUT), cacheRead, cacheWrite, all.count(REASONING))
        .reconciled(all.count(TOTAL));
  }
}
