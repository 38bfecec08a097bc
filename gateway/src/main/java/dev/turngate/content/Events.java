package dev.turngate.content;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Place;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Fields;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.TraceId;
import io.opentelemetry.proto.logs.v1.LogRecord;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Events that carry messages. They may be on their span, or be sent as logs that name it. */
public final class Events {
  /** The event whose attributes are content attributes, as on a span. */
  static final String DETAILS = "gen_ai.client.inference.operation.details";

  private static final Key[] NAME = Key.all("", "event.name", "event_name");

  /** Claude Code logs a tool's arguments on the agent's span, with this attribute. */
  private static final Key TOOL_CALL_ID = Key.of("tool_use_id");

  private static final Set<String> KNOWN = new HashSet<>(Set.of(DETAILS));

  static {
    Dialects.CONTENT.stream()
        .filter(place -> place.isEvent() && place.slot() != Place.Slot.COPY)
        .forEach(place -> KNOWN.add(place.name()));
  }

  /**
   * The span that a log is about. A log that names a tool call instead has {@link #keyOfCall} as
   * its span's id.
   */
  public record Owner(TraceId traceId, long spanId) {}

  /** {@code message} is a log's body, or else what the attributes say. */
  record Event(String name, ObjectNode attributes, JsonNode message) {}

  private Events() {}

  /**
   * Returns the span that a log record is about, or null unless it is a message event that names
   * one.
   */
  public static @Nullable Owner ownerOf(Item log) {
    var fields = new Fields(log.bytes(), LogRecord.EVENT_NAME_FIELD_NUMBER);
    TraceId traceId = TraceId.of(fields.bytes(LogRecord.TRACE_ID_FIELD_NUMBER));
    long spanId = SpanId.of(fields.bytes(LogRecord.SPAN_ID_FIELD_NUMBER));
    if (traceId.equals(TraceId.INVALID) || spanId == 0) {
      return null;
    }
    var attributes = Attributes.of(log.bytes(), LogRecord.ATTRIBUTES_FIELD_NUMBER);
    boolean known =
        KNOWN.contains(fields.text(LogRecord.EVENT_NAME_FIELD_NUMBER))
            || Stream.of(NAME)
                .map(attributes::text)
                .filter(Objects::nonNull)
                .anyMatch(KNOWN::contains);
    String callId = attributes.text(TOOL_CALL_ID);
    return known ? new Owner(traceId, callId == null ? spanId : keyOfCall(callId)) : null;
  }

  /** The store files logs under this, so it must never change. */
  public static long keyOfCall(String toolCallId) {
    return Hashing.farmHashFingerprint64().hashString(toolCallId, UTF_8).asLong();
  }

  static Event ofSpan(Slice event) {
    return of(
        new Fields(event, Span.Event.NAME_FIELD_NUMBER).text(Span.Event.NAME_FIELD_NUMBER),
        Trees.attributes(event, Span.Event.ATTRIBUTES_FIELD_NUMBER),
        Trees.JSON.missingNode());
  }

  static Event ofLog(Item log) {
    var fields = new Fields(log.bytes(), LogRecord.EVENT_NAME_FIELD_NUMBER);
    return of(
        fields.text(LogRecord.EVENT_NAME_FIELD_NUMBER),
        Trees.attributes(log.bytes(), LogRecord.ATTRIBUTES_FIELD_NUMBER),
        Trees.parsed(Trees.of(fields.bytes(LogRecord.BODY_FIELD_NUMBER))));
  }

  /** Returns when the log record was made, in nanoseconds. */
  public static long timeOf(Item log) {
    var fields = new Fields(log.bytes(), LogRecord.OBSERVED_TIME_UNIX_NANO_FIELD_NUMBER);
    long time = fields.number(LogRecord.TIME_UNIX_NANO_FIELD_NUMBER);
    return time == 0 ? fields.number(LogRecord.OBSERVED_TIME_UNIX_NANO_FIELD_NUMBER) : time;
  }

  private static Event of(String given, ObjectNode attributes, JsonNode body) {
    String name =
        KNOWN.contains(given)
            ? given
            : Trees.first(attributes, "event.name", "event_name").asText();
    if (body.isContainerNode()) {
      return new Event(name, attributes, body);
    }
    JsonNode said =
        Trees.first(
            attributes,
            "content",
            "message",
            "prompt",
            "response",
            "output",
            "gen_ai.prompt",
            "gen_ai.completion");
    // Claude Code's body is only the event's name.
    boolean isName = !name.isEmpty() && body.asText().endsWith("." + name);
    return new Event(name, attributes, said.isMissingNode() && !isName ? body : Trees.parsed(said));
  }
}
