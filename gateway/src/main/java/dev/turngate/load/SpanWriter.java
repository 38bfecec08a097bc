package dev.turngate.load;

import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.TraceId;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.InstrumentationScope;
import io.opentelemetry.proto.resource.v1.Resource;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.ScopeSpans;
import io.opentelemetry.proto.trace.v1.Span;

/** Writes one request of generated spans, in the GenAI conventions. */
final class SpanWriter {
  static final Key SESSION = Key.of("gen_ai.conversation.id");
  static final Key AGENT = Key.of("gen_ai.agent.name");
  static final Key INSTRUCTIONS = Key.of("gen_ai.system_instructions");
  static final Key MODEL = Key.of("gen_ai.request.model");
  static final Key INPUT = Key.of("gen_ai.input.messages");
  static final Key OUTPUT = Key.of("gen_ai.output.messages");
  static final Key TOOL = Key.of("gen_ai.tool.name");
  static final Key ARGUMENTS = Key.of("gen_ai.tool.call.arguments");
  static final Key RESULT = Key.of("gen_ai.tool.call.result");
  private static final Key SERVICE = Key.of("service.name");
  private static final Key OPERATION = Key.of("gen_ai.operation.name");
  private static final Key INPUT_TOKENS = Key.of("gen_ai.usage.input_tokens");
  private static final Key OUTPUT_TOKENS = Key.of("gen_ai.usage.output_tokens");
  private static final int ATTRIBUTES = Span.ATTRIBUTES_FIELD_NUMBER;

  private final ProtoWriter out;
  private final long resourceSpans;
  private final long scopeSpans;
  private long span;

  SpanWriter(int expectedBytes) {
    out = new ProtoWriter(expectedBytes);
    resourceSpans = out.begin(ExportTraceServiceRequest.RESOURCE_SPANS_FIELD_NUMBER, expectedBytes);
    long resource = out.begin(ResourceSpans.RESOURCE_FIELD_NUMBER);
    Attributes.write(out, Resource.ATTRIBUTES_FIELD_NUMBER, SERVICE, "load");
    out.end(resource);
    scopeSpans = out.begin(ResourceSpans.SCOPE_SPANS_FIELD_NUMBER, expectedBytes);
    long scope = out.begin(ScopeSpans.SCOPE_FIELD_NUMBER);
    out.text(InstrumentationScope.NAME_FIELD_NUMBER, "load").end(scope);
  }

  /** {@code parentId} is 0 for none. */
  SpanWriter begin(
      TraceId traceId,
      long spanId,
      long parentId,
      long startNanos,
      long endNanos,
      String operation,
      String subject) {
    span = out.begin(ScopeSpans.SPANS_FIELD_NUMBER, 200);
    out.bytes(Span.TRACE_ID_FIELD_NUMBER, traceId.bytes());
    out.bytes(Span.SPAN_ID_FIELD_NUMBER, SpanId.bytes(spanId));
    if (parentId != 0) {
      out.bytes(Span.PARENT_SPAN_ID_FIELD_NUMBER, SpanId.bytes(parentId));
    }
    out.fixed64(Span.START_TIME_UNIX_NANO_FIELD_NUMBER, startNanos);
    out.fixed64(Span.END_TIME_UNIX_NANO_FIELD_NUMBER, endNanos);
    out.text(Span.NAME_FIELD_NUMBER, operation + " " + subject);
    return with(OPERATION, operation);
  }

  SpanWriter with(Key key, String text) {
    Attributes.write(out, ATTRIBUTES, key, text);
    return this;
  }

  SpanWriter usage(long input, long output) {
    Attributes.write(out, ATTRIBUTES, INPUT_TOKENS, input);
    Attributes.write(out, ATTRIBUTES, OUTPUT_TOKENS, output);
    return this;
  }

  void end() {
    out.end(span);
  }

  Slice finish() {
    out.end(scopeSpans);
    out.end(resourceSpans);
    return out.slice();
  }
}
