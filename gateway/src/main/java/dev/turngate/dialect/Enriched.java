package dev.turngate.dialect;

import dev.turngate.otlp.Key;
import org.jspecify.annotations.Nullable;

/** A span that another Turngate enriched. Its ids still count; the rest is worked out anew. */
public final class Enriched implements Dialect {
  public static final Key SESSION_ID = Key.of("turngate.session.id");
  public static final Key TURN_ID = Key.of("turngate.turn.id");
  public static final Key SOURCE_SPAN_ID = Key.of("turngate.source.span_id");

  /** These prefixes and the trace id stand in for ids that no span gave. */
  public static final String SESSION_PREFIX = "sess_";

  public static final String TURN_PREFIX = "turn_";

  Enriched() {}

  @Override
  public void read(Reading span) {
    span.read(Fact.SOURCE_SPAN_ID, SOURCE_SPAN_ID);
    span.session(unlessStandIn(span, SESSION_ID, SESSION_PREFIX), 0);
    span.set(Fact.TURN_ID, unlessStandIn(span, TURN_ID, TURN_PREFIX));
  }

  private static @Nullable String unlessStandIn(Reading span, Key key, String prefix) {
    String id = span.text(key);
    return id == null || id.equals(prefix + span.span().traceId().hex()) ? null : id;
  }
}
