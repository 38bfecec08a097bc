package dev.turngate.receive;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ethlo.time.ITU;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import dev.turngate.content.Messages;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Enriched;
import dev.turngate.dialect.Json;
import dev.turngate.dialect.OpenAiAgents;
import dev.turngate.dialect.Usage;
import dev.turngate.dialect.UsageObjects;
import dev.turngate.otlp.Envelope;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.Text;
import dev.turngate.otlp.TraceId;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Turns the Agents SDK's items into OTLP spans with GenAI attributes. */
final class AgentsSdkItems {
  private static final Envelope ENVELOPE = Envelope.of("openai-agents", "openai.agents");
  private static final String OPERATION = "gen_ai.operation.name";
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ISO_DATE_TIME.withZone(ZoneOffset.UTC);
  private static final String TRACE_PREFIX = "trace_";

  private final Span.Builder span = Span.newBuilder().setKind(Span.SpanKind.SPAN_KIND_INTERNAL);

  private AgentsSdkItems(TraceId traceId, String type) {
    span.setTraceId(ByteString.copyFrom(traceId.bytes().copy())).setName(Text.clean(type));
    put(OpenAiAgents.SPAN_TYPE.toString(), type);
  }

  static boolean isTrace(JsonNode item) {
    return "trace".equals(item.path("object").textValue()) && isId(item.path("id"));
  }

  static boolean isSpan(JsonNode item) {
    return "trace.span".equals(item.path("object").textValue())
        && isId(item.path("id"))
        && isId(item.path("trace_id"));
  }

  private static boolean isId(JsonNode id) {
    return id.isTextual() && !id.textValue().isEmpty();
  }

  /** Callers may choose any string. One that is not {@code trace_} and 32 digits is hashed. */
  static TraceId traceId(JsonNode id) {
    String text = id.asText();
    String digits = text.substring(text.startsWith(TRACE_PREFIX) ? TRACE_PREFIX.length() : 0);
    TraceId given =
        digits.length() == 2 * TraceId.BYTES && digits.chars().allMatch(HexFormat::isHexDigit)
            ? TraceId.of(Slice.of(HexFormat.of().parseHex(digits)))
            : TraceId.INVALID;
    return given.equals(TraceId.INVALID) ? hash(id) : given;
  }

  /** The SDK's span ids are too long for OTLP. */
  private static ByteString spanId(JsonNode id) {
    return ByteString.copyFrom(hash(id).bytes().copy(), 0, SpanId.BYTES);
  }

  private static TraceId hash(JsonNode id) {
    UUID hash = UUID.nameUUIDFromBytes(id.asText().getBytes(UTF_8));
    return new TraceId(hash.getMostSignificantBits(), hash.getLeastSignificantBits());
  }

  /** A trace record has no times, so it is no span. It travels as one without an id. */
  static Item trace(TraceId traceId, JsonNode item) {
    var trace = new AgentsSdkItems(traceId, "trace");
    trace.put("gen_ai.conversation.id", item.path("group_id"));
    trace.put(OpenAiAgents.TRACE_METADATA.toString(), item.path("metadata"));
    return trace.build();
  }

  static Item span(TraceId traceId, JsonNode item) {
    ObjectNode data =
        item.path("span_data") instanceof ObjectNode given ? given : Trees.JSON.createObjectNode();
    var span = new AgentsSdkItems(traceId, data.path("type").asText("unknown"));
    span.describe(data);
    span.place(item);
    return span.build();
  }

  /** What has no standard attribute stays in the span's data, so nothing is lost. */
  private void describe(ObjectNode data) {
    switch (data.path("type").asText()) {
      case "agent" -> operation("invoke_agent", "gen_ai.agent.name", data.path("name"));
      case "generation", "response" -> modelCall(data);
      case "function" -> toolCall(data);
      default -> span.setName(Text.clean(data.path("name").asText(span.getName())));
    }
    put(OpenAiAgents.SPAN_DATA.toString(), data);
  }

  private void operation(String operation, String subjectKey, JsonNode subject) {
    span.setName(
        Text.clean(subject.isTextual() ? operation + " " + subject.textValue() : operation));
    put(OPERATION, operation);
    put(subjectKey, subject);
  }

  private void modelCall(ObjectNode data) {
    JsonNode response = data.path("output").path(0);
    span.setKind(Span.SpanKind.SPAN_KIND_CLIENT);
    operation("chat", "gen_ai.request.model", data.path("model"));
    put(
        "gen_ai.response.id",
        data.has("response_id") ? data.get("response_id") : response.path("id"));
    // JavaScript leaves a Chat Completions call's usage inside the response.
    Usage own = UsageObjects.standard(data.path("usage"));
    Usage usage = own.isKnown() ? own : UsageObjects.standard(response.path("usage"));
    count("input_tokens", usage.input());
    count("output_tokens", usage.output());
    count("cache_read.input_tokens", usage.cacheRead());
    count("cache_creation.input_tokens", usage.cacheWrite());
    count("reasoning.output_tokens", usage.reasoning());
    if (data.hasNonNull("input")) {
      put("gen_ai.input.messages", Messages.of(data.remove("input"), "user"));
    }
    if (data.hasNonNull("output")) {
      put("gen_ai.output.messages", Messages.of(data.remove("output"), "assistant"));
    }
  }

  private void toolCall(ObjectNode data) {
    operation("execute_tool", "gen_ai.tool.name", data.path("name"));
    put("gen_ai.tool.call.arguments", data.remove("input"));
    put("gen_ai.tool.call.result", data.remove("output"));
    put("mcp.server.name", Trees.parsed(data.path("mcp_data")).path("server"));
  }

  private void place(JsonNode item) {
    span.setSpanId(spanId(item.path("id")));
    if (isId(item.path("parent_id"))) {
      span.setParentSpanId(spanId(item.path("parent_id")));
    }
    span.setStartTimeUnixNano(nanos(item.path("started_at")));
    span.setEndTimeUnixNano(Math.max(span.getStartTimeUnixNano(), nanos(item.path("ended_at"))));
    put(Enriched.SOURCE_SPAN_ID.toString(), item.path("id"));
    put("openai.agents.span.metadata", item.path("metadata"));
    JsonNode error = item.path("error");
    if (item.hasNonNull("error")) {
      String cause = Json.text(error.at("/data/error"));
      String message = error.path("message").asText() + (cause == null ? "" : ": " + cause);
      span.setStatus(
          Status.newBuilder()
              .setCode(Status.StatusCode.STATUS_CODE_ERROR)
              .setMessage(Text.clean(message)));
      put(OpenAiAgents.ERROR_DATA.toString(), error.path("data"));
    }
  }

  /** 0, which means unknown, for a time that is missing or unreadable. */
  static long nanos(JsonNode time) {
    try {
      // The SDKs write UTC. The JDK reads more forms, but would take a tenth of the work on a span.
      String text = time.asText();
      Instant instant =
          text.endsWith("Z") || text.endsWith("+00:00")
              ? ITU.parseLenient(text).toInstant()
              : ZonedDateTime.parse(text, TIME).toInstant();
      return Math.max(0, Duration.between(Instant.EPOCH, instant).toNanos());
    } catch (DateTimeException | ArithmeticException e) {
      return 0;
    }
  }

  private void put(String key, @Nullable JsonNode value) {
    if (value != null && !value.isNull() && !value.isMissingNode()) {
      put(key, Trees.text(value));
    }
  }

  private void put(String key, String text) {
    span.addAttributesBuilder().setKey(key).getValueBuilder().setStringValue(Text.clean(text));
  }

  private void count(String key, long tokens) {
    if (tokens >= 0) {
      span.addAttributesBuilder()
          .setKey("gen_ai.usage." + key)
          .getValueBuilder()
          .setIntValue(tokens);
    }
  }

  private Item build() {
    return new Item(ENVELOPE, Slice.of(span.build().toByteArray()));
  }
}
