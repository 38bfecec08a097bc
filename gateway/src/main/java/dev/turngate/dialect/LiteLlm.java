package dev.turngate.dialect;

import static dev.turngate.dialect.Place.copy;

import dev.turngate.otlp.Key;
import java.util.List;
import java.util.regex.Pattern;

/** LiteLLM's OpenTelemetry callback. Its operations are the names of its Python functions. */
final class LiteLlm implements Dialect {
  private static final Key[] CALL = Key.all("", "gen_ai.operation.name", "llm.request.type");
  private static final Key USAGE = Key.of("metadata.usage_object");
  private static final Key CACHE_HIT = Key.of("litellm.cache_hit");
  private static final Pattern GENERATES =
      Pattern.compile(
          "a?((text_)?completion|responses|generate_content(_stream)?|anthropic_messages)");

  @Override
  public void read(Reading span) {
    if (!span.span().scopeName().equals("litellm") && !span.attributes().has(USAGE)) {
      return;
    }
    for (Key key : CALL) {
      span.type(
          GENERATES.matcher(String.valueOf(span.text(key))).matches() ? SpanType.GENERATION : null);
    }
    if (span.is(SpanType.GENERATION)) {
      span.usage(GenAi.usage(span));
      // The details are only in a Python repr.
      span.usage(UsageObjects.standard(Literals.parse(String.valueOf(span.text(USAGE)))));
      if ("true".equalsIgnoreCase(span.text(CACHE_HIT))) {
        span.answeredFromCache();
      }
    }
  }

  /** LiteLLM puts the raw request under {@code llm.PROVIDER}, for any provider. */
  @Override
  public List<Place> content() {
    return List.of(copy("llm."));
  }
}
