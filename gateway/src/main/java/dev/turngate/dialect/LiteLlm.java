package dev.turngate.dialect;

import static dev.turngate.dialect.Place.copy;

import dev.turngate.otlp.Key;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** LiteLLM's OpenTelemetry callback. Its operations are the names of its Python functions. */
final class LiteLlm implements Dialect {
  private static final Key[] CALL = Key.all("", "gen_ai.operation.name", "llm.request.type");
  private static final Key USAGE = Key.of("metadata.usage_object");
  private static final Pattern GENERATES =
      Pattern.compile(
          "a?((text_)?completion|responses|generate_content(_stream)?|anthropic_messages)");

  /** The details are only in a Python {@code repr}. */
  private static final Pattern CACHED = Pattern.compile("'cached_tokens': (\\d{1,12})");

  private static final Pattern REASONING = Pattern.compile("'reasoning_tokens': (\\d{1,12})");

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
      Usage usage = GenAi.usage(span);
      String details = String.valueOf(span.text(USAGE));
      span.usage(
          Usage.of(
              usage.input(),
              usage.output(),
              Math.max(usage.cacheRead(), count(CACHED, details)),
              usage.cacheWrite(),
              count(REASONING, details)));
    }
  }

  private static long count(Pattern name, String details) {
    Matcher found = name.matcher(details);
    return found.find() ? Long.parseLong(found.group(1)) : Usage.UNKNOWN;
  }

  /** LiteLLM puts the raw request under {@code llm.PROVIDER}, for any provider. */
  @Override
  public List<Place> content() {
    return List.of(copy("llm."));
  }
}
