package dev.turngate.agentlogs;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Envelope;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.Text;
import dev.turngate.otlp.TraceId;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import org.jspecify.annotations.Nullable;

/** A span with GenAI attributes, as it is put together from logs. */
public final class MadeSpan {
  private static final int FIELD = Span.ATTRIBUTES_FIELD_NUMBER;

  /** For a model call whose input is in a later log, this names the conversation. */
  @Nullable Conversation lacksInputOf;

  private final Envelope envelope;
  private final ProtoWriter out = new ProtoWriter(512);

  MadeSpan(Envelope envelope, TraceId trace, long id, long parent, String name) {
    this.envelope = envelope;
    out.bytes(Span.TRACE_ID_FIELD_NUMBER, trace.bytes())
        .bytes(Span.SPAN_ID_FIELD_NUMBER, SpanId.bytes(id));
    if (parent != 0) {
      out.bytes(Span.PARENT_SPAN_ID_FIELD_NUMBER, SpanId.bytes(parent));
    }
    out.text(Span.NAME_FIELD_NUMBER, Text.clean(name));
  }

  MadeSpan during(long startNanos, long endNanos) {
    out.fixed64(Span.START_TIME_UNIX_NANO_FIELD_NUMBER, startNanos)
        .fixed64(Span.END_TIME_UNIX_NANO_FIELD_NUMBER, endNanos);
    return this;
  }

  MadeSpan with(String key, @Nullable String text) {
    Attributes.write(out, FIELD, Key.of(key), text == null ? null : Text.clean(text));
    return this;
  }

  MadeSpan asked(@Nullable String text) {
    return with("gen_ai.input.messages", message(text, "user"));
  }

  MadeSpan answered(@Nullable String text) {
    return with("gen_ai.output.messages", message(text, "assistant"));
  }

  private static @Nullable String message(@Nullable String text, String role) {
    ArrayNode messages = Trees.JSON.createArrayNode();
    messages
        .addObject()
        .put("role", role)
        .putArray("parts")
        .addObject()
        .put("type", "text")
        .put("content", text);
    return text == null ? null : messages.toString();
  }

  MadeSpan usage(Usage usage) {
    count("input_tokens", usage.input());
    count("output_tokens", usage.output());
    count("cache_read.input_tokens", usage.cacheRead());
    count("cache_creation.input_tokens", usage.cacheWrite());
    count("reasoning.output_tokens", usage.reasoning());
    return this;
  }

  private void count(String name, long tokens) {
    Attributes.write(out, FIELD, Key.of("gen_ai.usage." + name), tokens);
  }

  void cost(long microdollars) {
    if (microdollars > 0) {
      Attributes.write(out, FIELD, Key.of("gen_ai.usage.cost"), microdollars / 1e6);
    }
  }

  void failIf(boolean failed, @Nullable String cause) {
    if (failed) {
      long begun = out.begin(Span.STATUS_FIELD_NUMBER);
      out.text(Status.MESSAGE_FIELD_NUMBER, cause)
          .varint(Status.CODE_FIELD_NUMBER, Status.StatusCode.STATUS_CODE_ERROR_VALUE)
          .end(begun);
    }
  }

  public Item item() {
    return new Item(envelope, out.slice());
  }
}
