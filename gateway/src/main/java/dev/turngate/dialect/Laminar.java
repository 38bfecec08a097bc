package dev.turngate.dialect;

import dev.turngate.otlp.Key;
import java.util.List;

/** Laminar's SDKs. Their model calls have GenAI attributes. */
final class Laminar implements Dialect {
  private static final Key TYPE = Key.of("lmnr.span.type");
  private static final Key SESSION = Key.of("lmnr.association.properties.session_id");
  private static final Key USER = Key.of("lmnr.association.properties.user_id");
  private static final Key METADATA = Key.of("lmnr.association.properties.metadata.");

  @Override
  public void read(Reading span) {
    String type = span.text(TYPE);
    if (type == null) {
      return;
    }
    span.type(
        type.equals("TOOL")
            ? SpanType.TOOL
            : type.equals("LLM") && !span.name().contains("embed") ? SpanType.GENERATION : null);
    span.nameAfterSpan();
    span.session(SESSION);
    span.user(span.text(USER));
    span.attributes().forEachUnder(METADATA, span::metadata);
  }

  @Override
  public List<Place> content() {
    return List.of(Place.input("lmnr.span.input"), Place.output("lmnr.span.output"));
  }
}
