package dev.turngate.dialect;

import dev.turngate.otlp.Key;
import java.util.List;

/** LangWatch's SDKs. */
final class LangWatch implements Dialect {
  private static final Key TYPE = Key.of("langwatch.span.type");
  private static final Key METRICS = Key.of("langwatch.metrics");
  private static final Key THREAD = Key.of("langwatch.thread.id");
  private static final Key USER = Key.of("langwatch.user.id");

  @Override
  public void read(Reading span) {
    String type = span.text(TYPE);
    if (type == null) {
      return;
    }
    span.type(
        switch (type) {
          case "agent" -> SpanType.AGENT;
          case "llm" -> SpanType.GENERATION;
          case "tool" -> SpanType.TOOL;
          default -> null;
        });
    span.nameAfterSpan();
    span.session(THREAD);
    span.user(span.text(USER));
    span.metadata(span.json(LangChain.METADATA));
    if (span.is(SpanType.GENERATION)) {
      span.usage(GenAi.usage(span));
      span.usage(UsageObjects.standard(span.json(METRICS)));
    }
  }

  @Override
  public List<Place> content() {
    return List.of(
        Place.input("langwatch.input"),
        Place.output("langwatch.output"),
        Place.copy("langwatch.rag_contexts"));
  }
}
