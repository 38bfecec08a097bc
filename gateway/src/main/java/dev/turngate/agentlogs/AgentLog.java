package dev.turngate.agentlogs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.primitives.Longs;
import dev.turngate.content.Events;
import dev.turngate.content.Trees;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Fields;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.TraceId;
import io.opentelemetry.proto.logs.v1.LogRecord;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One log record of a coding agent. {@code nanos} is when it was made. */
record AgentLog(Item item, String name, Attributes attributes, long nanos) {
  private static final Key NAME = Key.of("event.name");
  private static final Key DURATION = Key.of("duration_ms");
  private static final long MAX_MILLIS = Duration.ofDays(30).toMillis();

  static AgentLog of(Item item) {
    var attributes = Attributes.of(item.bytes(), LogRecord.ATTRIBUTES_FIELD_NUMBER);
    return new AgentLog(
        item, String.valueOf(attributes.text(NAME)), attributes, Events.timeOf(item));
  }

  /** Whether the agent sends traces too, which then have its calls. */
  boolean isTraced() {
    int field = LogRecord.TRACE_ID_FIELD_NUMBER;
    return !TraceId.of(new Fields(item.bytes(), field).bytes(field)).equals(TraceId.INVALID);
  }

  /** Returns null where the attribute is absent, or the agent has withheld it. */
  @Nullable String text(String key) {
    String text = attributes.text(Key.of(key));
    return "<REDACTED>".equals(text) || "[REDACTED]".equals(text) ? null : text;
  }

  long count(String key) {
    return attributes.count(Key.of(key));
  }

  JsonNode json(String key) {
    return Trees.parsed(TextNode.valueOf(Objects.requireNonNullElse(text(key), "")));
  }

  /** Returns when the work began that the record reports. */
  long startNanos() {
    return nanos - Longs.constrainToRange(attributes.count(DURATION), 0, MAX_MILLIS) * 1_000_000;
  }
}
