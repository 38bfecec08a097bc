package dev.turngate.dialect;

import dev.turngate.otlp.Key;
import java.util.Locale;

/** LangSmith's OpenTelemetry export. It has no kind for agents, and its "session" is a project. */
final class LangSmith implements Dialect {
  static final Key METADATA = Key.of("langsmith.metadata.");

  private static final Key KIND = Key.of("langsmith.span.kind");
  private static final Key USAGE = Key.of(METADATA + "usage_metadata");
  private static final Key[] SESSION =
      Key.all(METADATA.toString(), "session_id", "thread_id", "conversation_id");

  @Override
  public void read(Reading span) {
    String kind = span.text(KIND);
    if (kind == null) {
      return;
    }
    span.type(
        switch (kind.toLowerCase(Locale.ROOT)) {
          case "llm" -> SpanType.GENERATION;
          case "tool" -> SpanType.TOOL;
          case "chain" -> LangChain.typeOfChain(span, false);
          default -> SpanType.OTHER; // Prompt templates have the operation "chat".
        });
    span.session(SESSION);
    if (span.is(SpanType.GENERATION)) {
      span.usage(UsageObjects.standard(span.json(USAGE)));
      if (UsageObjects.isFromCache(span.json(USAGE))) {
        span.answeredFromCache();
      }
    } else if (span.is(SpanType.AGENT) || span.span().parentId() == 0) {
      span.attributes().forEachUnder(METADATA, span::metadata);
    }
    span.nameAfterSpan();
    String thrown = OpenTelemetry.exception(span);
    if (thrown != null) {
      span.fail(thrown); // A stream that fails keeps the status OK.
    }
  }
}
