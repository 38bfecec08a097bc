package dev.turngate.dialect;

import dev.turngate.otlp.Key;

/**
 * A span that another Turngate enriched. Its ids still count, and so does what that gateway learned
 * from other spans of the same call. The rest is worked out anew.
 */
public final class Enriched implements Dialect {
  public static final Key SESSION_ID = Key.of("turngate.session.id");
  public static final Key TURN_ID = Key.of("turngate.turn.id");
  public static final Key SOURCE_SPAN_ID = Key.of("turngate.source.span_id");
  public static final Key SPAN_TYPE = Key.of("turngate.span.type");
  public static final Key STATUS = Key.of("turngate.status");
  public static final Key AGENT_NAME = Key.of("turngate.agent.name");
  public static final Key TOOL_TYPE = Key.of("turngate.tool.type");
  public static final Key MCP_SERVER = Key.of("turngate.mcp.server_label");

  /** Marks the top of a turn whose parent is above several turns, and so may be absent. */
  public static final Key SHARES_PARENT = Key.of("turngate.shares_parent");

  /** Names the span that reported the total which this span carries to a provider. */
  public static final Key COVERS = Key.of("turngate.usage.covers_span_id");

  /** These prefixes and the trace id stand in for ids that no span gave. */
  public static final String SESSION_PREFIX = "sess_";

  public static final String TURN_PREFIX = "turn_";

  Enriched() {}

  @Override
  public void read(Reading span) {
    span.read(Fact.SOURCE_SPAN_ID, SOURCE_SPAN_ID);
    span.session(span.text(SESSION_ID), 0);
    String turnId = span.text(TURN_ID);
    span.set(Fact.TURN_ID, turnId == null || span.isStandIn(turnId, TURN_PREFIX) ? null : turnId);
    String type = span.text(SPAN_TYPE);
    if (type == null) {
      return;
    }
    span.sharesParent = span.attributes().has(SHARES_PARENT);
    span.read(Fact.MCP_SERVER, MCP_SERVER);
    span.read(Fact.TOOL_TYPE, TOOL_TYPE);
    String status = span.text(STATUS);
    if ("failed".equals(status)) {
      span.fail(null);
    } else if ("cancelled".equals(status)) {
      span.set(Fact.CANCELLED_BY, status);
    }
    if (type.equals(SpanType.OTHER.label()) && span.attributes().has(COVERS)) {
      span.type(SpanType.OTHER); // It was added only to carry the total, and is no call.
      span.coverage(Coverage.OWN);
      span.usage(GenAi.usage(span));
    }
  }
}
