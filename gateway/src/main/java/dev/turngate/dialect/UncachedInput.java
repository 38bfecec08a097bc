package dev.turngate.dialect;

import com.google.common.collect.Iterables;
import dev.turngate.otlp.Key;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Knows the instrumentations that pass on Anthropic's and Bedrock's input count as it comes, which
 * is without cached tokens. The figures alone cannot show that.
 */
final class UncachedInput {
  private static final List<String> SCOPES =
      List.of(
          "openinference.instrumentation.agno",
          "opentelemetry.instrumentation.ag2",
          "opentelemetry.instrumentation.bedrock",
          "openlit.instrumentation.anthropic",
          "openlit.instrumentation.bedrock",
          "openlit.otel",
          "ai.koog");
  private static final Key[] PROVIDER =
      Key.all("", "gen_ai.provider.name", "gen_ai.system", "llm.provider", "llm.system");
  private static final Pattern LEAVES_CACHE_OUT = Pattern.compile("(?i)anthropic|bedrock|^aws");

  private UncachedInput() {}

  static boolean isOn(Reading span) {
    return Iterables.any(SCOPES, span.span().scopeName()::startsWith)
        && Stream.of(PROVIDER)
            .anyMatch(key -> LEAVES_CACHE_OUT.matcher(String.valueOf(span.text(key))).find())
        && !span.isNormalized();
  }
}
